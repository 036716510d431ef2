"""Notes and their records as one HTML file that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterable
from typing import IO

from markupsafe import Markup

from rxvigil.annotations import decisions
from rxvigil.dates import settle_order
from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry
from rxvigil.exports.note_dates import iso_date
from rxvigil.exports.review.note_view import note_view
from rxvigil.exports.review.sources import TEMPLATES, inline
from rxvigil.exports.summaries import SEVERE
from rxvigil.record import FLAGS

MOST_NOTES = 20_000
MOST_CHARACTERS = 250_000_000  # of data; Chromium's longest string has about twice as many
INSTEAD = "Make a page for each part of the notes, or use --format csv."
STYLES = [f"styles/{name}.css" for name in ("note", "page", "reader", "tables", "timeline", "narrow", "print")]
SCRIPTS = [
    f"scripts/{name}.js"
    for name in ("dom", "data", "filters", "decisions", "link", "notes", "tables", "drugs", "timeline", "main")
]


def _json(value: object) -> Markup:
    """With no `</` and no `<!`, nothing in a note can end the script element or open a comment in it."""
    dumped = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(dumped.replace("</", "<\\/").replace("<!", "\\u003c!"))


def _allowing(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def write_page(results: Iterable[Entry], stream: IO[bytes]) -> None:
    """Nothing is written unless every note fits."""
    notes: list[Markup] = []
    dates: set[str] = set()
    pipelines: set[str] = set()
    size = 0
    for record, text in results:
        if text is None:
            raise RxvigilError("The review page shows the notes, so it needs their text as well as their records.")
        if len(notes) == MOST_NOTES:
            raise RxvigilError(f"A review page holds at most {MOST_NOTES:,} notes. {INSTEAD}")
        notes.append(_json(view := note_view(record, text)))
        if (size := size + len(notes[-1])) > MOST_CHARACTERS:
            raise RxvigilError(
                f"A review page holds at most {MOST_CHARACTERS // 10**6} million characters of notes and results,"
                f" and note {len(notes):,} passes that. {INSTEAD}"
            )
        dates.add(view["date"] or "")
        pipelines.add(record["versions"]["pipeline"])
    order = settle_order(dates)
    settings = {
        "days": [(date, iso_date(date, order)) for date in sorted(dates)],
        "format": decisions.FORMAT,
        "version": decisions.VERSION,
        "flags": FLAGS,
        "severe": SEVERE,
    }
    style, script = inline(*STYLES), inline(*SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_allowing(script)}; style-src {_allowing(style)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = TEMPLATES.get_template("page.html").generate(
        policy=Markup(policy),
        style=style,
        script=script,
        settings=_json(settings),
        notes=notes,
        pipelines=sorted(pipelines),
    )
    stream.writelines(part.encode(errors="backslashreplace") for part in page)
