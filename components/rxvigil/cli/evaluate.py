"""`rxvigil evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli.exits import reporting_errors
from rxvigil.errors import RxvigilError
from rxvigil.files import replacing


def evaluate(
    source: Annotated[Path, typer.Argument(help="Annotated notes: brat files, an INCEpTION export or a DocBin.")],
    model: Annotated[
        list[Path] | None, typer.Option(help="A saved pipeline to score instead of the shipped one. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write JSON to this .json file too, or with - print it alone.")
    ] = None,
    passages: Annotated[
        bool, typer.Option("--passages", help="Read the passages between blank lines as separate notes.")
    ] = False,
) -> None:
    """Score a pipeline against annotations: precision, recall and F1, with bootstrap intervals."""
    from rxvigil.evaluation import run

    with reporting_errors():
        printed = output == Path("-")
        if output and not printed and output.suffix.lower() != ".json":  # so that it cannot replace an annotated file
            raise RxvigilError(f"{output}: the scores are JSON. Name a file that ends in .json.")
        tables, report = run.evaluate(source, model or (), passages=passages)
        typer.echo(report if printed else tables)
        if output and not printed:
            with replacing(output) as scratch:
                scratch.write_text(report + "\n", "utf-8")
