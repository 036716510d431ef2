"""How a note should be cut up, and which encoder should read it, to find the drugs that caused adverse events."""

import time
from collections.abc import Sequence
from functools import partial

from rxvigil.errors import RxvigilError
from rxvigil.pipes.segments.segmenters import Fits
from rxvigil.studies.config import Study, StudyConfig
from rxvigil.studies.finetune import fit_test
from rxvigil.studies.folds import Fold, grouped_folds
from rxvigil.studies.reports import Row, write_table
from rxvigil.studies.runs import Result, Run
from rxvigil.studies.windows.coverage import write_coverage
from rxvigil.studies.windows.items import Corpus, named_segmenter
from rxvigil.studies.windows.methods import Classifier, Items, Method, Pipeline, PipelineEvents, apply_classifier
from rxvigil.studies.windows.notes import Data, Note, read_notes, sampled
from rxvigil.studies.windows.report import Entry, write_report


def run(config: StudyConfig) -> str:
    config.expect("data")
    data, study = config.section("data", Data), config.study
    methods: dict[str, Method] = config.methods({"encoder": Classifier, "pipeline": Pipeline})
    notes = sampled(read_notes(data.path, data), data.sample, study.seed)
    test = read_notes(data.test, data) if data.test else []
    folds, corpus = _folds(notes, test, study), Corpus(notes + test)
    # Each segmenter's results are stored apart, so the list may change between runs.
    run = Run(config, corpus.notes, folds, free=["segmenters"])
    write_coverage(run.folder, corpus, [name for method in methods.values() for name in method.segmenters])
    # Whatever cannot be loaded fails here, before any training.
    fits = {name: fit_test(method) for name, method in methods.items() if isinstance(method, Classifier)}
    finders = {name: PipelineEvents(m, corpus.notes) for name, m in methods.items() if isinstance(m, Pipeline)}

    results: dict[Entry, list[list[Result]]] = {}
    sizes = []
    for name, method in methods.items():
        for part in method.segmenters:
            segmenter = named_segmenter(part, mark=isinstance(method, Classifier) and method.mark)
            items = corpus.items(segmenter, fits.get(name))
            if not isinstance(method, Classifier):
                results[name, part] = [[_afresh(finders[name], items, fold)] for fold in folds]
                continue
            sizes.append({"method": name, "segmenter": part, **_sizes(items, corpus.items(segmenter), fits[name])})
            results[name, part] = [[] for _ in folds]
            for number, fold in enumerate(folds):
                for seed in study.seeds:
                    folder = run.folder / "models" / name / part / f"fold{number}-seed{seed}"
                    compute = partial(apply_classifier, method, segmenter, items, fold, seed, folder)
                    results[name, part][number].append(run.result(name, number, seed, compute, part))
    write_table(run.folder, "segments", sizes)
    write_table(run.folder, "notes", _note_rows(corpus.notes, folds))
    return write_report(run.folder, results)


def _folds(notes: Sequence[Note], test: Sequence[Note], study: Study) -> list[Fold]:
    """Notes stay together that have one patient or, failing that, one text. `test` stands in for every fold's own."""
    texts = [" ".join(note.text.split()) for note in notes]
    groups = [note.patient or text for note, text in zip(notes, texts, strict=True)]
    positive = [any(drug.positive for drug in note.drugs) for note in notes]
    folds = grouped_folds(groups, study, positive)
    if not all(any(positive[i] for i in fold.fit) for fold in folds):
        raise RxvigilError("A fold's training notes have no adverse event. Annotate more notes, or use fewer folds.")
    seen = {*groups, *texts} - {""}
    for note in test:
        if note.patient in seen or " ".join(note.text.split()) in seen:
            raise RxvigilError(f"[data] test: the text or the patient of {note.name} is also in [data] path.")
    held_out = list(range(len(notes), len(notes) + len(test)))
    return [fold._replace(test=held_out or fold.test) for fold in folds]


def _afresh(find: PipelineEvents, items: Items, fold: Fold) -> Result:
    """Never stored: a pipeline is quick, and its weights and rules can change under the same settings."""
    start = time.perf_counter()
    return find(items, fold) | {"seconds": time.perf_counter() - start}


def _sizes(items: Items, unhalved: Items, fits: Fits) -> Row:
    count = sum(map(len, items))
    return {
        "segments": count,
        "halvings": count - sum(map(len, unhalved)),
        "read in parts": sum(not fits(item.segment.text) for own in items for item in own),
    }


def _note_rows(notes: Sequence[Note], folds: Sequence[Fold]) -> list[Row]:
    tests = [set(fold.test) for fold in folds]
    return [
        {
            "note": i,
            "file": note.name,
            "offset": note.offset,
            "tested in fold": " ".join(str(number) for number, test in enumerate(tests) if i in test),
        }
        for i, note in enumerate(notes)
    ]
