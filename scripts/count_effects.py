"""Rebuild the package's table of drugs and findings from a training DocBin."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import typer

from rxvigil.annotations.examples import read_passages
from rxvigil.annotations.passages import Passage
from rxvigil.record import DRUG, FINDING, NOT_THE_PATIENTS
from rxvigil.terminology.drugs import builtin_drugs
from rxvigil.terminology.effects import ANY_DRUG, write_table


def pairs(passages: Iterable[Passage]) -> Iterator[tuple[str, str, bool]]:
    """Only listed drugs are counted."""
    listed = {term.name.lower(): term.ingredients or [term.name.lower()] for term in builtin_drugs()}
    for passage in passages:
        names = [passage.text[mention.start : mention.end].lower() for mention in passage.mentions]
        labelled = list(zip(names, passage.mentions, strict=True))
        drugs = {name for name, mention in labelled if mention.label == DRUG}
        findings = {name for name, m in labelled if m.label == FINDING and not m.flags & NOT_THE_PATIENTS}
        links = {(names[drug], names[finding]) for drug, finding in passage.links}
        for finding in findings if drugs else ():
            yield ANY_DRUG, finding, any((drug, finding) in links for drug in drugs)
            for drug in drugs:
                for ingredient in listed.get(drug, ()):
                    yield ingredient, finding, (drug, finding) in links


def main(train: Path) -> None:
    write_table(pairs(read_passages(train)))


if __name__ == "__main__":
    typer.run(main)
