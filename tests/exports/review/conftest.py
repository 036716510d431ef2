import os
import re
import shutil
from itertools import count

import pytest

from rxvigil.exports.review import write_page

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def clinic(entry):
    """Three patients. A's notes are out of order, and one repeats a sentence of another."""

    def xeloda(milligrams=None, **fields):
        dosages = [{"sequence": 1, "dose": {"value": milligrams, "unit": "mg"}}] if milligrams else []
        return {"text": "Xeloda", "ingredients": ["capecitabine"], "dosages": dosages, **fields}

    def graded(words, grade):
        return {"text": words, "grade": grade}

    a = {"patient": "A"}
    return [
        entry(
            "Held Xeloda for grade 3 diarrhea. Nausea too. No fever.",
            [xeloda(action="hold", status="past")],
            [graded("diarrhea", 3), "Nausea", {"text": "fever", "negated": True}],
            [(0, 0, {"score": 0.99}), (0, 1, {"score": 0.6})],
            id="a2", date="2024-01-22", **a,
        ),
        entry(
            "Start Xeloda 2000 mg. Takes aspirin.", [xeloda(2000, action="start"), "aspirin"],
            id="a1", date="2024-01-01", **a,
        ),
        entry(
            "Resume Xeloda 1500 mg. Grade 1 diarrhea.",
            [xeloda(1500, action="resume")], [graded("diarrhea", 1)],
            id="a4", date="2024-02-05", **a,
        ),
        entry(
            "Xeloda is to blame. Nausea too.", [xeloda()], ["Nausea"], [(0, 0, {"score": 0.8})],
            id="a3", date="2024-01-29", **a,
        ),
        entry(
            "Xeloda goes well. Grade 2 cough from lisinopril. May try warfarin.",
            [xeloda(), "lisinopril", {"text": "warfarin", "status": "planned"}],
            [graded("cough", 2)], [(1, 0, {"score": 0.9})],
            id="b1", date="2024-03-01", patient="B",
        ),
        entry(
            "Allergic to penicillin: hives.",
            [{"text": "penicillin", "status": "allergy"}], ["hives"], [(0, 0, {"score": 0.95})],
            id="c1", patient="C",
        ),
    ]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running that other tests could meet."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as chromium:
        yield chromium


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the page of some entries. A script error, a breach of the policy or a request fails the test."""
    context, numbers, faults = browser.new_context(), count(), []

    def open_page(entries):
        path = tmp_path / f"review-{next(numbers)}.html"
        with path.open("wb") as stream:
            write_page(iter(entries), stream)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def rows():
    """The words in each cell of each row of a table's body."""

    def read(page, table="#view table"):
        cells = page.eval_on_selector_all(
            f"{table} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.innerText))"
        )
        return [[re.sub(r"\s+", " ", cell).strip() for cell in row] for row in cells]

    return read
