"""SNOMED CT ids for the concepts of a medication statement."""

from functools import cache

from rxvigil.terminology.names import DATA


@cache
def _ids() -> dict[tuple[str, str], str]:
    rows = (row.split("\t") for row in (DATA / "concept_ids.tsv").read_text("utf-8").splitlines()[1:])
    return {(label, meaning): snomed for label, meaning, snomed in rows}


def concept_id(label: str, meaning: str) -> str | None:
    """`meaning` is an ingredient, route, unit, form or time as the record spells it, or a schedule such as `2/1 d`."""
    return _ids().get((label, meaning))
