"""Turn a trained reader into a whole int8 pipeline."""

from pathlib import Path

import typer

from rxvigil.assemble import assemble


def main(trained: Path, dev: Path, output: Path) -> None:
    assemble(trained, dev).to_disk(output)


if __name__ == "__main__":
    typer.run(main)
