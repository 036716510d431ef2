"""Medications, normalised dosing and adverse drug events from clinical notes, as a spaCy pipeline."""

from rxvigil.errors import RxvigilError
from rxvigil.pipeline import load

__all__ = ["RxvigilError", "load"]
