"""FHIR R4: a collection Bundle for each note (docs/fhir.md)."""

from rxvigil.exports.fhir.bundle import to_bundle, write_bundles

__all__ = ["to_bundle", "write_bundles"]
