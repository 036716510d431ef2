"""Cuts a note into windows or chunks, and classifies each."""
