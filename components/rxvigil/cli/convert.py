"""`rxvigil convert`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli import annotation_options as options
from rxvigil.cli.exits import reporting_errors

INCEPTION, SPLITS = "INCEpTION", "Splits"


def convert(
    source: Annotated[Path, typer.Argument(help="brat, an INCEpTION export, review decisions or a DocBin.")],
    output: Annotated[Path, typer.Argument(help="A DocBin, ending in .spacy, or a new folder for brat files.")],
    annotator: options.Annotators = None,
    all_annotators: Annotated[
        bool, typer.Option("--all-annotators", help="Take every annotator's work.", rich_help_panel=INCEPTION)
    ] = False,
    curated: Annotated[
        bool, typer.Option("--curated", help="Take the curated versions.", rich_help_panel=INCEPTION)
    ] = False,
    unfinished: options.Unfinished = False,
    layer: options.Layers = None,
    feature: options.Features = None,
    typesystem: options.Typesystem = None,
    labels: options.Labels = None,
    upper_concepts: options.Upper = False,
    snomed: options.Snomed = None,
    overrides: options.Overrides = None,
    split: Annotated[
        str | None, typer.Option(help="Shares of train, dev and test, as in 80/10/10.", rich_help_panel=SPLITS)
    ] = None,
    patients: Annotated[
        Path | None, typer.Option(help="A table of 'document' and 'patient'.", rich_help_panel=SPLITS)
    ] = None,
    patient_pattern: Annotated[
        str | None, typer.Option(help="A regular expression for the patient in a name.", rich_help_panel=SPLITS)
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives another split.", rich_help_panel=SPLITS)] = 0,
) -> None:
    """Convert brat or INCEpTION annotations to a spaCy DocBin, or any of them to brat."""
    from rxvigil.annotations.convert import convert as convert_annotations
    from rxvigil.annotations.standoff import Reading

    reading = Reading(
        annotators=annotator or (),
        every_annotator=all_annotators,
        curated=curated,
        unfinished=unfinished,
        layers=layer or (),
        features=feature or (),
        typesystem=typesystem,
    )
    with reporting_errors():
        summary = convert_annotations(
            source,
            output,
            reading,
            labels=labels,
            concepts=options.load_concepts(upper_concepts, snomed, overrides),
            split=split,
            seed=seed,
            patients=patients,
            patient_pattern=patient_pattern,
        )
        typer.echo(summary)
