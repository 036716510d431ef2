"""`rxvigil study`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli.exits import reporting_errors


def study(
    config: Annotated[Path, typer.Argument(help="The study's .cfg file.")],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(help="Settings to override, as in --training.epochs 5.", metavar="[--SECTION.SETTING VALUE]..."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The run folder.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="Run only this method. May be repeated.")] = None,
    gpu_id: Annotated[int, typer.Option("--gpu-id", "-g", help="The GPU to train on, or -1 for the CPU.")] = -1,
) -> None:
    """Compare methods on labelled data. An interrupted study resumes when it is run again."""
    from rxvigil.studies import run_study
    from rxvigil.studies.config import parse_overrides

    with reporting_errors():
        settings = parse_overrides(overrides or [])
        if output:
            settings["study.output"] = str(output)
        typer.echo(run_study(config, settings, only=method or (), gpu_id=gpu_id))
