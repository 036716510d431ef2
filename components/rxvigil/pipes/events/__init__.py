"""Adverse events from the reader's links."""
