"""Make an exported pipeline the one that `rxvigil.load()` gives."""

import shutil
from pathlib import Path

import typer

from rxvigil.pipeline import READER


def main(exported: Path, package: Path) -> None:
    shutil.copytree(exported / READER, package / READER, dirs_exist_ok=True)
    for name in ("config.cfg", "meta.json"):
        shutil.copy(exported / name, package / name)


if __name__ == "__main__":
    typer.run(main)
