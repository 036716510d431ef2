"""The review page, and one note's drawing for notebooks (docs/review.md)."""

from rxvigil.exports.review.page import write_page

__all__ = ["write_page"]
