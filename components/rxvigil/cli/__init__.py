"""The `rxvigil` command: argument handling only. Each module imports its work when it is run."""

import typer

from rxvigil.cli import agreement, convert, evaluate, export, extract, study

# Typer's own tracebacks can print local variables, and so note text.
app = typer.Typer(
    help="Medications, dosing, adverse drug events and graded toxicities from clinical notes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (extract.extract, export.export, convert.convert, agreement.agreement, evaluate.evaluate):
    app.command()(command)
# A study's overrides look like options, as they do for `spacy train`.
app.command(context_settings={"ignore_unknown_options": True})(study.study)
