"""The options that `convert` and `agreement` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rxvigil.terminology.snomed import UpperConcepts


def _option(help_: str, panel: str, *names: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(*names, help=help_, rich_help_panel=panel)
    return option


Annotators = Annotated[list[str] | None, _option("Take this person's work. May be repeated.", "INCEpTION")]
Unfinished = Annotated[bool, _option("Also take work that is not marked finished.", "INCEpTION", "--unfinished")]
Layers = Annotated[list[str] | None, _option("Take only this layer. May be repeated.", "INCEpTION")]
Features = Annotated[list[str] | None, _option("FEATURE or LAYER.FEATURE that holds the label.", "INCEpTION")]
Typesystem = Annotated[Path | None, _option("The XML type system, if not TypeSystem.xml beside the XMI.", "INCEpTION")]
Labels = Annotated[Path | None, _option("A table with the columns 'from' and 'to'.", "Labels")]
Upper = Annotated[bool, _option("Label SNOMED CT concepts by their upper concept.", "Labels", "--upper-concepts")]
Snomed = Annotated[Path | None, _option("An RF2 release, folder or zip, for --upper-concepts.", "Labels")]
Overrides = Annotated[Path | None, _option("A table of 'concept' and 'label', for --upper-concepts.", "Labels")]


def load_concepts(wanted: bool, snomed: Path | None, overrides: Path | None) -> "UpperConcepts | None":
    from rxvigil.terminology.snomed import UpperConcepts

    return UpperConcepts.load(snomed, overrides) if wanted or snomed or overrides else None
