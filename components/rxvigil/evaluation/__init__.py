"""Scoring a pipeline against annotations, and the public corpora that it is benchmarked on."""
