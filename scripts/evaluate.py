"""Score pipelines on a DocBin from `rxvigil convert`."""

import json
from pathlib import Path

import spacy
import typer

from rxvigil.annotations.examples import read_passages, to_example


def main(corpus: Path, output: Path, pipelines: list[Path]) -> None:
    passages = read_passages(corpus)
    metrics = {}
    for path in pipelines:
        nlp = spacy.load(path)
        scores = nlp.evaluate([to_example(nlp, passage) for passage in passages])
        metrics[path.as_posix()] = {name: round(value, 3) for name, value in scores.items() if name != "speed"}
    report = json.dumps(metrics, indent=2)
    output.write_text(report + "\n")
    print(report)


if __name__ == "__main__":
    typer.run(main)
