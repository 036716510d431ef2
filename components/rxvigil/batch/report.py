"""What a run says on standard error: a progress bar on a terminal, and each failure."""

import sys
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from rxvigil.batch.extract import Result
from rxvigil.batch.notes import Failure


class Report:
    def __init__(self, to_stdout: bool) -> None:
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        # Records that go to the same terminal would tear the bar. It refreshes by hand: workers may be forked.
        shown = sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty())
        columns = BarColumn(), MofNCompleteColumn(), "notes", TimeElapsedColumn(), TimeRemainingColumn()
        self.bar = Progress(*columns, console=console, disable=not shown, auto_refresh=False, redirect_stdout=False)
        self.failures = 0
        self._task = self.bar.add_task("", total=None)
        self._refreshed = 0.0

    def say(self, message: str) -> None:
        self.bar.console.print(f"rxvigil: {message}")

    def expect(self, notes: int | None) -> None:
        self.bar.update(self._task, total=notes)

    def advance(self) -> None:
        self.bar.advance(self._task)
        if (now := self.bar.get_time()) - self._refreshed > 0.1:
            self.bar.refresh()
            self._refreshed = now

    def watch(self, results: Iterable[Result | Failure]) -> Iterator[Result | Failure]:
        for result in results:
            if isinstance(result, Failure):
                self.failures += 1
                self.say(result.described())
            self.advance()
            yield result
