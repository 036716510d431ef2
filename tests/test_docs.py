import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.name}-{n}": code
    for page in PAGES
    for n, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL), 1)
}


@pytest.mark.parametrize("code", EXAMPLES.values(), ids=list(EXAMPLES))
def test_examples_run_and_their_own_assertions_hold(code):
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_field_of_the_record_is_documented(nlp, example_note):
    record = nlp(example_note)._.record
    medication = record["medications"][0]
    parts = record, medication, medication["dosages"][0], record["findings"][0], record["adverse_events"][0]
    page = (ROOT / "docs" / "record.md").read_text("utf-8")
    assert [name for part in parts for name in part if f"`{name}`" not in page] == []
