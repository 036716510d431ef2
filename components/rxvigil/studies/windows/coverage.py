"""How far events lie from their drugs, and how many each segmenter keeps in view."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from rxvigil.pipes.segments.segmenters import Words
from rxvigil.studies.reports import Row, plot, write_table
from rxvigil.studies.windows.items import Corpus, named_segmenter
from rxvigil.studies.windows.notes import Note

WINDOWS = (10, 15, 20, 50, 100)
PERCENTILES = {"median": 50, "80th percentile": 80, "95th percentile": 95, "most": 100}


def write_coverage(folder: Path, corpus: Corpus, segmenters: Sequence[str]) -> None:
    """The paper's windows are always listed. Drug labels alone do not say where an event is, so give no distances."""
    signed = distances(corpus.notes)
    write_table(folder, "data", _data_rows(corpus.notes, signed))
    if signed:
        names = dict.fromkeys([*(f"window-{size}" for size in WINDOWS), *segmenters])
        write_table(folder, "coverage", [_coverage_row(corpus, name) for name in names])
        write_table(folder, "distances", _distance_rows(signed))
        _plot_distances(folder / "distances.png", np.abs(signed))


def distances(notes: Sequence[Note]) -> list[int]:
    found = []
    for note in notes:
        words = Words(note.text)
        found += [words.distance(drug.place, event) for drug in note.drugs for event in drug.events]
    return found


def _data_rows(notes: Sequence[Note], signed: Sequence[int]) -> list[Row]:
    drugs, lengths = [drug for note in notes for drug in note.drugs], [len(note.text.split()) for note in notes]
    facts = {
        "notes": len(notes),
        "notes with an event": sum(any(drug.positive for drug in note.drugs) for note in notes),
        "words": sum(lengths),
        "drugs": len(drugs),
        "positive drugs": sum(drug.positive for drug in drugs),
        "drug-event pairs": len(signed),
    }
    for what, values in (("words in a note", lengths), ("words from drug to event", np.abs(signed).tolist())):
        for name, rank in PERCENTILES.items() if values else ():
            facts[f"{what}, {name}"] = int(np.percentile(values, rank, method="inverted_cdf"))
    return [{"measure": name, "value": value} for name, value in facts.items()]


def _coverage_row(corpus: Corpus, name: str) -> Row:
    seen = [
        [item.segment.context[0] <= start and end <= item.segment.context[1] for start, end in drug.events]
        for items in corpus.items(named_segmenter(name))
        for item in items
        for drug in item.drugs
        if drug.events
    ]
    return {
        "segmenter": name,
        "pairs in view": sum(map(sum, seen)) / sum(map(len, seen)),
        "positive drugs with an event in view": sum(map(any, seen)) / len(seen),
    }


def _distance_rows(signed: Sequence[int]) -> list[Row]:
    counts = Counter(map(abs, signed))
    before, sizes = Counter(-distance for distance in signed if distance < 0), sorted(counts)
    return [
        {"words": size, "pairs": counts[size], "event first": before[size], "share within": within / len(signed)}
        for size, within in zip(sizes, accumulate(counts[size] for size in sizes), strict=True)
    ]


def _plot_distances(path: Path, sizes: np.ndarray) -> None:
    end = WINDOWS[-1] + 20
    counts = np.bincount(sizes, minlength=end)[:end]
    with plot(path, height=3.8) as axes:
        axes.bar(range(end), counts, 1, color="lightsteelblue")
        axes.set(xlabel="Words from the drug to the far end of its event", ylabel="Pairs", xlim=(-1, end))
        share, within = axes.twinx(), np.cumsum(counts) / len(sizes)
        share.step(range(end), within, where="post")
        share.plot(WINDOWS, within[list(WINDOWS)], "o", color="C0")
        for size in WINDOWS:
            share.annotate(f"{size}: {within[size]:.0%}", (size, within[size]), (6, -12), textcoords="offset points")
        share.set(ylabel="Share within a window", ylim=(0, 1.02))
