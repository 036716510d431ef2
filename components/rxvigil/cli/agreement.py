"""`rxvigil agreement`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli import annotation_options as options
from rxvigil.cli.exits import reporting_errors


def agreement(
    sources: Annotated[
        list[Path], typer.Argument(help="An INCEpTION project, a folder of annotators' folders, or a source for each.")
    ],
    disagreements: Annotated[
        Path | None, typer.Option(help="Write every disagreement, with its text, to this CSV file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON, with F1 by label.")] = False,
    annotator: options.Annotators = None,
    unfinished: options.Unfinished = False,
    layer: options.Layers = None,
    feature: options.Features = None,
    typesystem: options.Typesystem = None,
    labels: options.Labels = None,
    upper_concepts: options.Upper = False,
    snomed: options.Snomed = None,
    overrides: options.Overrides = None,
) -> None:
    """Measure agreement between annotators: Krippendorff's alpha, Cohen's kappa, F1, and where they differ."""
    from rxvigil.annotations.agreement import measure, report, versions
    from rxvigil.annotations.labels import read_labels, relabel
    from rxvigil.annotations.standoff import Reading

    with reporting_errors():
        reading = Reading(
            annotators=annotator or (),
            unfinished=unfinished,
            layers=layer or (),
            features=feature or (),
            typesystem=typesystem,
            labels=read_labels(labels) if labels else {},
        )
        concepts = options.load_concepts(upper_concepts, snomed, overrides)
        documents = versions.read_versions(sources, reading)
        relabel([own for document in documents for own in document.versions.values()], reading, concepts)
        result = measure.measure(documents)
        if disagreements:
            report.write_disagreements(result, disagreements)
        for notice, count in (+reading.notices).items():
            typer.echo(f"{count} {notice}", err=True)
        typer.echo(json.dumps(result, ensure_ascii=False, indent=2) if as_json else report.to_text(result))
