"""Convert the notes to train on and those to score on, and stop early if training could not use them."""

from pathlib import Path

import typer

from rxvigil.annotations.convert import convert
from rxvigil.annotations.examples import read_passages
from rxvigil.cli.exits import reporting_errors, say


def main(train: Path, dev: Path, folder: Path, labels: str = "") -> None:
    """One source that is named for both is split, so that no score is taken on notes that were learnt."""
    table = Path(labels) if labels else None
    with reporting_errors():
        if train.resolve() == dev.resolve():
            typer.echo(convert(train, folder / "{part}.spacy", labels=table, split="80/20"))
        else:
            typer.echo(convert(train, folder / "train.spacy", labels=table))
            typer.echo(convert(dev, folder / "dev.spacy", labels=table))
        read_passages(folder / "dev.spacy")
        if not any(mention.status for passage in read_passages(folder / "train.spacy") for mention in passage.mentions):
            say("No drug has a Status, so this model will give none. The tune workflow keeps the shipped ones.")


if __name__ == "__main__":
    typer.run(main)
