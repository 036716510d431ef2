"""`rxvigil convert`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.annotations.convert import convert as convert_annotations
from rxvigil.cli.exits import reporting_errors


def convert(
    source: Annotated[Path, typer.Argument(help="A folder of brat .txt and .ann files.")],
    output: Annotated[Path, typer.Argument(help="The DocBin to write, ending in .spacy.")],
) -> None:
    """Convert brat annotations to a spaCy DocBin."""
    with reporting_errors():
        counts = convert_annotations(source, output)
    typer.echo(f"{output}: " + ", ".join(f"{count} {kind}" for kind, count in counts.items()))
