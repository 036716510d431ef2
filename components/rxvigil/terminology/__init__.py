"""Names of drugs and findings."""
