"""Medications, normalised dosing and adverse drug events from clinical notes, as a spaCy pipeline."""

from typing import TYPE_CHECKING

from rxvigil.errors import RxvigilError
from rxvigil.pipeline import load

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from rxvigil.exports.review.notebook import Drawing

__all__ = ["RxvigilError", "load", "show"]


def show(doc: "Doc") -> "Drawing":
    """A note with its drugs, findings and events, which a notebook draws when it is a cell's last value."""
    from rxvigil.exports.review.notebook import draw

    return draw(doc)
