"""OMOP CDM 5.4: rows of NOTE_NLP (docs/omop.md)."""
