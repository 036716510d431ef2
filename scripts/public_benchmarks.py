"""Train the reader on a public corpus, apart from the shipped model, and score it on the corpus's test part."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import spacy
import typer

from rxvigil.annotations import docbin
from rxvigil.annotations.standoff import to_doc
from rxvigil.cli.exits import reporting_errors
from rxvigil.errors import RxvigilError
from rxvigil.evaluation.benchmarks import BENCHMARKS, measure
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.report import interval_json
from rxvigil.evaluation.scores import tally
from rxvigil.evaluation.splits import Split
from rxvigil.pipeline import open_model
from rxvigil.pipes.tokenizer import Tokenizer

CONFIG = Path(__file__).parent.parent / "configs" / "benchmarks.cfg"
CHECKPOINTS = 4


def train(split: Split, folder: Path, steps: int, options: str) -> None:
    tokenizer = Tokenizer(spacy.blank("en").vocab)
    for part, documents in split._asdict().items():
        docbin.write(folder / f"{part}.spacy", (to_doc(tokenizer, *document) for document in documents))
    settings = {
        "output": folder,
        "paths.train": folder / "train.spacy",
        "paths.dev": folder / "dev.spacy",
        "training.max_steps": steps,
        "training.eval_frequency": max(steps // CHECKPOINTS, 1),
    }
    command = [sys.executable, "-m", "spacy", "train", str(CONFIG)]
    command += [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    if subprocess.run([*command, *shlex.split(options)]).returncode:
        raise RxvigilError(f"{folder}: the training failed.")


def main(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(BENCHMARKS)}.")],
    corpora: Annotated[Path, typer.Argument(help="A folder with the unpacked corpora, at any depth.")],
    output: Annotated[Path, typer.Argument(help="The folder for the models and the scores.")],
    folds: Annotated[int, typer.Option(min=1, help="Run only the first so many folds of the ADE corpus.")] = 10,
    steps: Annotated[int | None, typer.Option(min=1, help="Updates. Default: the benchmark's own number.")] = None,
    options: Annotated[str, typer.Option(help="More settings for `spacy train`.")] = "",
    score_only: Annotated[bool, typer.Option("--score-only", help="Score the models of an earlier run.")] = False,
) -> None:
    if name not in BENCHMARKS:
        raise typer.BadParameter(f"The benchmarks are {', '.join(BENCHMARKS)}.")
    benchmark, runs = BENCHMARKS[name], []
    with reporting_errors():
        for fold in range(min(folds, benchmark.folds)):
            split, folder = benchmark.split(corpora, fold), output / f"{name}-{fold}"
            if not score_only:
                train(split, folder, steps or benchmark.steps, options)
            notes = [gold for document in split.test for gold in to_gold(*document)]
            runs.append((split.test, tally(open_model(folder / "model-best"), notes)))

    intervals, report = measure(benchmark.measures, runs), {}
    for each in benchmark.measures:
        by_fold = [round(each(counts.sum(axis=0, keepdims=True)), 4) for _, counts in runs]
        report[each.name] = {**interval_json(intervals[each.name]), "folds": by_fold, "published": each.published}
        beside = f", published {each.published:.3f}" if each.published else ""
        print(f"{name}, {each.name}: F1 {intervals[each.name]}{beside}; {len(runs)} of {benchmark.folds} folds")
    (output / f"{name}.json").write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    typer.run(main)
