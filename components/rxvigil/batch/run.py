"""One run of `rxvigil extract`: inputs to a stream of results, which a writer takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rxvigil.batch.extract import Result, extract
from rxvigil.batch.folder import FAILED
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, Note, read_notes
from rxvigil.batch.report import Report
from rxvigil.batch.settings import Settings, fingerprint, open_pipeline
from rxvigil.batch.shards import sharded_run
from rxvigil.batch.sources import STDIN, Source, count_notes, find_sources
from rxvigil.batch.writers import WRITERS
from rxvigil.errors import RxvigilError
from rxvigil.files import writing


class Output(NamedTuple):
    path: Path | None  # None is standard output
    format: str
    is_folder: bool
    shard_size: int
    export: Callable[[Iterable[Result]], None] | None = None  # takes the results, where they are not written as records
    most_notes: int | None = None  # that the format can hold


def run(inputs: Sequence[Path], output: Output, settings: Settings, jobs: int, layout: Layout) -> int:
    """Write a record for each readable note, and return how many notes failed."""
    report = Report(to_stdout=output.path is None)
    sources = find_sources(inputs, layout, output.path, report.say)
    if output.most_notes and _holds_more(sources, layout, output.most_notes):
        raise RxvigilError(
            f"--format {output.format} holds at most {output.most_notes:,} notes. Give fewer, or another format."
        )
    open_pipeline(settings)  # so that a wrong setting is refused before anything is written
    report.expect(count_notes(sources))
    notes = read_notes(sources, layout)
    with report.bar:
        if output.path and output.is_folder and not output.export:
            return _run_into_shards(notes, output.path, output, settings, jobs, report)
        with closing(extract(notes, settings, jobs)) as results:
            _write(_succeeded(report.watch(results), output.path), output)
    return report.failures


def _succeeded(results: Iterable[Result | Failure], path: Path | None) -> Iterator[Result]:
    """A wrong --encoding or --text-column can fail every note, which must not cost the results of an earlier run."""
    replaces = path and (any(path.glob("[!.]*")) if path.is_dir() else path.is_file() and path.stat().st_size)
    kinds = set()
    for result in results:
        kinds.add(type(result))
        if isinstance(result, Result):
            yield result
    if replaces and kinds == {Failure}:
        raise RxvigilError(f"{path}: left as it was, since every note failed.")


def _holds_more(sources: Sequence[Source], layout: Layout, most: int) -> bool:
    """Reading is far quicker than extracting. A pipe cannot be read twice, so its notes are not counted."""
    notes = read_notes([source for source in sources if source.path != STDIN and source.path.is_file()], layout)
    return any(islice((note for note in notes if isinstance(note, Note)), most, None))


def _write(results: Iterable[Result], output: Output) -> None:
    """Every output but a folder of shards."""
    if output.export:
        output.export(results)
        return
    with writing(output.path) as stream:
        WRITERS[output.format](results, stream)


def _run_into_shards(
    notes: Iterable[Note | Failure], folder: Path, output: Output, settings: Settings, jobs: int, report: Report
) -> int:
    with (
        sharded_run(folder, output.format, output.shard_size, fingerprint(settings)) as shards,
        closing(extract(shards.remaining(notes, report.advance), settings, jobs)) as results,
    ):
        failures = shards.write(report.watch(results))
    if failures:
        report.say(f"{folder / FAILED} lists the notes that failed: {failures:,}.")
    return failures
