"""Words a second and peak memory of rxvigil and of its peers, on the same notes in the same run.

Each worker is a new process that loads its pipeline, waits for the others, and then times its share of the notes.
Where torch is installed, spaCy imports it into every system, which adds to their memory but not to their time.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Barrier

import spacy
import typer
from spacy.language import Language

import rxvigil
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Note, read_notes
from rxvigil.batch.sources import find_sources
from rxvigil.terminology.drugs import builtin_drugs
from rxvigil.terminology.names import builtin_findings

PEER_TERMS = 18_000
BERT, BERT_SAMPLE = "BERT-base NER", 20


def load_medspacy() -> Language:
    """The default pipeline, with the sectionizer. Its targets are rxvigil's names, made up with plurals."""
    import medspacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.disable("PyRuSH")  # it logs every token
    nlp: Language = medspacy.load()
    nlp.add_pipe("medspacy_sectionizer")
    names = [(term.name, "DRUG") for term in builtin_drugs()] + [(name, "FINDING") for name in builtin_findings()]
    names += [(f"{name}s", label) for name, label in reversed(names)]
    nlp.get_pipe("medspacy_target_matcher").add([TargetRule(*name) for name in names[:PEER_TERMS]])  # type: ignore[attr-defined]
    return nlp


def load_bert() -> Language:
    """The NER that `spacy init config --gpu` gives, on BERT-base. Its head is untrained, which costs the same."""
    import torch
    from spacy.cli.init_config import init_config

    torch.set_num_threads(1)
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency", gpu=True)
    config["components"]["transformer"]["model"]["name"] = "google-bert/bert-base-uncased"
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.get_pipe("ner").add_label("DRUG")  # type: ignore[attr-defined]
    nlp.initialize()
    nlp.batch_size = 4
    return nlp


SYSTEMS: dict[str, Callable[[], Language]] = {
    "rxvigil": rxvigil.load,
    "medspaCy": load_medspacy,
    "rxvigil, no gate": partial(rxvigil.load, config={"components": {"rxvigil_reader": {"gate": False}}}),
    BERT: load_bert,
}


def distinct_notes(inputs: list[Path], text_column: str | None = None) -> list[str]:
    """No note is repeated, so none profits from the encoder's cache."""
    layout = Layout(text=text_column)
    notes = read_notes(find_sources(inputs, layout), layout)
    return list(dict.fromkeys(note.text for note in notes if isinstance(note, Note)))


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


def main(inputs: list[Path], text_column: str | None = None, jobs: int = 2, system: list[str] | None = None) -> None:
    every_note = distinct_notes(inputs, text_column)
    print(f"{len(every_note):,} notes, {sum(len(note.split()) for note in every_note):,} words, {jobs} processes")
    context = multiprocessing.get_context("spawn")
    for name in system or SYSTEMS:
        if name == BERT and not find_spec("spacy_transformers"):
            print(f"{name:18} needs the train extra")
            continue
        notes = sorted(every_note[:: BERT_SAMPLE if name == BERT else 1], key=len)
        with context.Manager() as manager, ProcessPoolExecutor(jobs, mp_context=context) as pool:
            shares = [notes[i::jobs] for i in range(jobs)]
            seconds, memory = zip(*pool.map(partial(work, name, manager.Barrier(jobs)), shares), strict=True)
        words = sum(len(note.split()) for note in notes)
        print(f"{name:18}{words / max(seconds):>9,.0f} words/s{max(memory):>7,.0f} MB a worker", flush=True)


if __name__ == "__main__":
    typer.run(main)
