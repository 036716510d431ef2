"""One run of `rxvigil extract`: inputs to an output, with progress and failures on standard error."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from rxvigil.batch.extract import Settings, extract
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, read_notes
from rxvigil.batch.sources import count_notes, find_sources
from rxvigil.files import replacing


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as scratch, scratch.open("wb") as stream:
            yield stream


def run(inputs: Sequence[Path], output: Path | None, settings: Settings, jobs: int, layout: Layout) -> int:
    """Write a record for each readable note, and return how many notes failed."""
    sources = find_sources(inputs, layout, output)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    # Records that go to the same terminal would tear the bar. It refreshes by hand: workers may be forked.
    shown = sys.stderr.isatty() and (output is not None or not sys.stdout.isatty())
    columns = BarColumn(), MofNCompleteColumn(), "notes", TimeElapsedColumn(), TimeRemainingColumn()
    progress = Progress(*columns, console=console, disable=not shown, auto_refresh=False, redirect_stdout=False)
    failures, refreshed = 0, 0.0
    with _opened(output) as stream, progress:
        task = progress.add_task("", total=count_notes(sources))
        for result in extract(read_notes(sources, layout), settings, jobs):
            if isinstance(result, Failure):
                failures += 1
                console.print(f"rxvigil: {result.message}")
            else:
                stream.write(result)
            progress.advance(task)
            if (now := progress.get_time()) - refreshed > 0.1:
                progress.refresh()
                refreshed = now
    return failures
