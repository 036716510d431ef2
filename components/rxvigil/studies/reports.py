"""Tables and plots."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rxvigil.files import replacing
from rxvigil.intervals import Interval
from rxvigil.spreadsheets import as_text
from rxvigil.studies.statistics import Spread

Row = Mapping[str, Any]


def write_table(folder: Path, name: str, rows: Sequence[Row]) -> str:
    """Writes NAME.csv, with every digit and a column for each end of an interval, and NAME.md, which it returns."""
    flat = [dict(cell for column, value in row.items() for cell in _csv_cells(column, value)) for row in rows]
    with replacing(folder / f"{name}.csv") as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, _columns(flat))
        writer.writeheader()
        writer.writerows(flat)
    table = markdown(rows)
    with replacing(folder / f"{name}.md") as scratch:
        scratch.write_text(table + "\n", "utf-8")
    return table


def markdown(rows: Sequence[Row]) -> str:
    if not (columns := _columns(rows)):
        return ""
    lines: list[list[Any]] = [
        columns,
        ["---"] * len(columns),
        *([row.get(column) for column in columns] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(map(_markdown_cell, line))} |" for line in lines)


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _csv_cells(column: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Interval | Spread):
        names = [column, *(f"{column} {field}" for field in value._fields[1:])]
        for name, number in zip(names, value, strict=True):
            yield from _csv_cells(name, number)
    elif isinstance(value, float) and isnan(value):
        yield as_text(column), ""
    else:
        yield as_text(column), as_text(value) if isinstance(value, str) else value


def _markdown_cell(value: Any) -> str:
    number = value[0] if isinstance(value, Interval | Spread) else value
    if value is None or (isinstance(number, float) and isnan(number)):
        return ""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return re.sub(r"[\\|<\[`*]", r"\\\g<0>", " ".join(str(value).split()))


@contextmanager
def plot(path: Path, width: float = 8, height: float = 4.5) -> Iterator[Axes]:
    """Axes to draw on, saved on leaving the block. Labels are plain text, and no display is needed."""
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(width, height), dpi=150, layout="constrained")
        yield figure.subplots()
        with replacing(path) as scratch:
            figure.savefig(scratch, format=path.suffix[1:])


def plot_bars(path: Path, series: Mapping[str, Mapping[str, Interval | Spread | float]], score: str) -> None:
    """Scores from 0 to 1 as `series[method][group]`: a cluster of bars for each group, with error bars where known."""
    groups, step = _columns(list(series.values())), 0.8 / len(series)
    with plot(path, width=min(max(8, 3 + 0.25 * len(groups) * len(series)), 30)) as axes:
        bars = []
        for i, values in enumerate(series.values()):
            value, low, high = np.array([_ends(values.get(group, np.nan)) for group in groups]).T
            places = np.arange(len(groups)) - 0.4 + step * (i + 0.5)
            style: dict[str, Any] = {
                "capsize": 2,
                "hatch": ("", "//", "..")[i // 10 % 3],
            }  # the colours repeat after ten
            bars.append(axes.bar(places, value, step, yerr=np.abs([value - low, high - value]), **style))
        axes.set_xticks(range(len(groups)), groups, rotation=20, ha="right")
        axes.set(ylabel=score, ylim=(0, 1.02))
        axes.legend(bars, series, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _ends(value: Interval | Spread | float) -> Interval:
    if isinstance(value, Spread):
        return Interval(value.mean, value.mean - value.sd, value.mean + value.sd)
    return value if isinstance(value, Interval) else Interval(value, np.nan, np.nan)
