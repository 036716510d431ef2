"""Annotated notes to and from spaCy Docs."""
