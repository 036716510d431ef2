"""Words a second and peak memory of rxvigil and of medspaCy, on the same notes in the same run.

Each worker is a new process that loads its pipeline, waits for the others, and then times its share of the notes.
Run it in an environment without torch, which spaCy would otherwise import into both.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from threading import Barrier

import typer
from spacy.language import Language

import rxvigil
from rxvigil.terminology.drugs import builtin_drugs
from rxvigil.terminology.names import builtin_findings


def load_medspacy() -> Language:
    """The default pipeline, with the sectionizer, and with rxvigil's names as its targets."""
    import medspacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.disable("PyRuSH")  # it logs every token
    nlp: Language = medspacy.load()
    nlp.add_pipe("medspacy_sectionizer")
    rules = [TargetRule(term.name, "DRUG") for term in builtin_drugs()]
    rules += [TargetRule(name, "FINDING") for name in builtin_findings()]
    nlp.get_pipe("medspacy_target_matcher").add(rules)  # type: ignore[attr-defined]
    return nlp


SYSTEMS: dict[str, Callable[[], Language]] = {
    "rxvigil": rxvigil.load,
    "medspaCy": load_medspacy,
    "rxvigil, no gate": partial(rxvigil.load, config={"components": {"rxvigil_reader": {"gate": False}}}),
}


def work(system: str, barrier: Barrier, notes: list[str]) -> tuple[float, float]:
    """Seconds spent on the notes, and the process's peak memory in MB."""
    nlp = SYSTEMS[system]()
    nlp("She takes aspirin 81 mg daily and denies chest pain.")
    barrier.wait()
    start = time.perf_counter()
    for _ in nlp.pipe(notes):
        pass
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(folder: Path, jobs: int = 2) -> None:
    notes = [path.read_text("utf-8") for path in sorted(folder.rglob("*.txt"))]
    if not notes:
        raise typer.BadParameter(f"{folder} holds no .txt files.")
    words = sum(len(note.split()) for note in notes)
    print(f"{len(notes):,} notes, {words:,} words, {jobs} processes")
    context = multiprocessing.get_context("spawn")
    for system in SYSTEMS:
        with context.Manager() as manager, ProcessPoolExecutor(jobs, mp_context=context) as pool:
            shares = [notes[i::jobs] for i in range(jobs)]
            seconds, memory = zip(*pool.map(partial(work, system, manager.Barrier(jobs)), shares), strict=True)
        print(f"{system:18}{words / max(seconds):>9,.0f} words/s{max(memory):>7,.0f} MB a worker", flush=True)


if __name__ == "__main__":
    typer.run(main)
