"""The `rxvigil` command: argument handling only. Each module imports its work when it is run."""

from importlib import import_module
from importlib.util import find_spec

import typer

# Typer's own tracebacks can print local variables, and so note text.
app = typer.Typer(
    help="Medications, dosing and adverse drug events from clinical notes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name in ("extract", "export", "convert", "agreement", "evaluate", "study"):
    if find_spec(f"rxvigil.cli.{name}"):
        # A study's overrides look like options, as they do for `spacy train`.
        app.command(context_settings={"ignore_unknown_options": name == "study"})(
            getattr(import_module(f"rxvigil.cli.{name}"), name)
        )
