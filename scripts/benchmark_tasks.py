"""Time each way of calling rxvigil, and each converter and exporter, at a usual size and at ten times it."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import cassis
import srsly
import typer
from benchmark import distinct_notes

import rxvigil
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading
from rxvigil.terminology.drugs import builtin_drugs

CORPUS = Path(__file__).parent.parent / "corpus"
SIZES = (1, 10)
NOTES, THAI_DOCUMENTS, LISTED_DRUGS = 60, 8, 100
FORMATS = ("csv", "parquet", "fhir", "omop", "html", "brat")
SIGS = ("10 mg p.o. daily", "250 mg, 2 tabs b.i.d. x7 days", "0.5 mg q6h p.r.n. pain", "40 mg at bedtime")

Task = tuple[str, Callable[[], None]]


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "rxvigil", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def in_python(notes: list[str], size: int) -> Iterator[Task]:
    nlp = rxvigil.load()
    *thai, first = (text for text, _ in read_annotations(CORPUS / "thai" / "export", Reading()))
    nlp(first)  # the first Thai note loads pythainlp and compiles the rules
    thai = thai[: THAI_DOCUMENTS * size]
    random = Random(size)
    drugs = random.sample([term.name for term in builtin_drugs() if term.name.isascii()], LISTED_DRUGS * size)
    listed = "MEDICATIONS:\n" + "\n".join(f"{name} {random.choice(SIGS)}" for name in drugs)

    def read(texts: list[str]) -> None:
        for _ in nlp.pipe(texts):
            pass

    for name, texts in (("nlp.pipe", notes), ("Thai summaries", thai), ("One medication list", [listed])):
        yield f"{name}, {sum(map(len, texts)):,} characters", partial(read, texts)


def _write_tsv(path: Path, cas: cassis.Cas) -> None:
    """WebAnno TSV 3, with a token for each span that no other overlaps."""
    rows: list[str] = []
    end = 0
    for span in cas.select("webanno.custom.CustomMCN"):
        if end <= span.begin < span.end:
            rows.append(f"1-{len(rows) + 1}\t{span.begin}-{span.end}\t{span.get_covered_text()}\tconcept\t")
            end = span.end
    text = [f"#Text={line}" for line in cas.sofa_string.split("\n")]
    path.write_text(
        "\n".join(["#FORMAT=WebAnno TSV 3.3", "#T_SP=webanno.custom.Span|value", "", "", *text, *rows]), "utf-8"
    )


def converters(folder: Path, size: int) -> Iterator[Task]:
    for kind in ("json", "xmi", "tsv", "brat"):
        (folder / kind).mkdir()
    for copy in range(size):
        shutil.copytree(CORPUS / "dev", folder / "brat" / str(copy))
        for path in (CORPUS / "thai" / "export" / "annotation").glob("*/*.json"):
            cas, name = cassis.load_cas_from_json(path.read_text("utf-8")), f"{copy}-{path.parent.stem}"
            shutil.copy(path, folder / "json" / f"{name}.json")
            cas.to_xmi(folder / "xmi" / f"{name}.xmi")
            _write_tsv(folder / "tsv" / f"{name}.tsv", cas)
    for kind in ("brat", "json", "xmi", "tsv"):
        yield f"convert {kind}", partial(command, "convert", folder / kind, folder / f"{kind}.spacy")
    yield "convert to brat", partial(command, "convert", folder / "brat.spacy", folder / "back")


def commands(folder: Path, notes: list[str]) -> Iterator[Task]:
    source, records = folder / "notes.jsonl", folder / "records.jsonl"
    rows = ({"id": i, "patient": i // 5, "date": f"2024-03-{i % 5 + 10}", "text": text} for i, text in enumerate(notes))
    srsly.write_jsonl(source, rows)
    yield f"extract, {len(notes)} notes", partial(command, "extract", source, "-o", records)
    for name in FORMATS:
        output = f"{folder}/out-{name}" + ("/" if name in ("csv", "parquet", "brat") else "")
        yield f"export {name}", partial(command, "export", records, "--notes", source, "--format", name, "-o", output)


def latency(notes: list[str]) -> str:
    nlp = rxvigil.load()
    nlp("She takes aspirin 81 mg daily and denies chest pain.")
    times = []
    for words in (words for note in notes if len(words := note.split(" ")) >= 200):
        start = time.perf_counter()
        nlp(" ".join(words[:200]))
        times.append(1000 * (time.perf_counter() - start))
    median, ninetieth = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    return f"nlp(text) on 200 words of {len(times)} notes: median {median:.0f} ms, 90% {ninetieth:.0f} ms"


def report(name: str, work: Callable[[], None]) -> None:
    start = time.perf_counter()
    work()
    print(f"{name:45}{time.perf_counter() - start:7.2f} s", flush=True)


def main(inputs: list[Path], text_column: str | None = None) -> None:
    notes = distinct_notes(inputs, text_column)
    report("Start-up and one note", partial(command, "extract", CORPUS.parent / "examples" / "note.txt"))
    print(latency(notes[::3]))
    for size in SIZES:
        print(f"\n{size} times the usual size")
        own = notes[: NOTES * size]
        with tempfile.TemporaryDirectory() as name:
            for tasks in (commands(Path(name), own), converters(Path(name), size), in_python(own, size)):
                for task in tasks:
                    report(*task)


if __name__ == "__main__":
    typer.run(main)
