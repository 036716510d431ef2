"""Deciding, saving and loading in a real browser, and what the saved file converts to."""

import json

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import extent
from rxvigil.cli import app


@pytest.fixture
def saved(tmp_path):
    def save(page, name="decisions.json"):
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        download.value.save_as(tmp_path / name)
        return tmp_path / name

    return save


def links(path):
    found = []
    for text, standoff in read_annotations(path):
        words = {span["id"]: text[slice(*extent(span))] for span in standoff["spans"]}
        for link in standoff["relations"]:
            found.append((standoff["name"], link["label"], *(words[id_] for _, id_ in link["arguments"])))
    return found


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def load(page, path, notice):
    page.set_input_files("#file", path)
    expect(page.locator("#notice")).to_contain_text(notice)


def warns_on_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_from_the_example_notes_to_a_page_and_on_to_a_docbin(root, browser, saved, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        assert result.exit_code == 0, result.output

    notes = root / "examples" / "notes.csv"
    run("extract", notes, "-o", tmp_path / "records.jsonl")
    run("export", tmp_path / "records.jsonl", "--notes", notes, "-o", tmp_path / "review.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "review.html").as_uri())
        page.select_option("[name=term]", "colitis")
        page.click(".card .accepted")
        run("convert", saved(page), tmp_path / "reviewed.spacy")
    assert links(tmp_path / "reviewed.spacy") == [("b3", "Causes", "Pembrolizumab", "colitis")]


def test_keys_decide_and_only_what_was_decided_is_saved(opened, clinic, saved):
    page = opened(clinic)
    press(page, "arjaaku")  # accept, reject, skip, accept twice, and take one back
    assert page.inner_text("#progress") == "3 of 5 events decided"
    assert links(saved(page)) == [
        ("a2", "Causes", "Xeloda", "diarrhea"),
        ("a2", "NotCauses", "Xeloda", "Nausea"),
        ("c1", "Causes", "penicillin", "hives"),
    ]
    assert "patient data" in page.inner_text("#notice")


def test_keys_work_on_a_thai_layout_but_not_while_typing_or_held_down(opened, clinic):
    page = opened(clinic)
    page.type("[name=words]", "diarr")
    page.keyboard.press("Escape")
    page.dispatch_event("body", "keydown", {"key": "a", "code": "KeyA", "repeat": True})
    assert page.inner_text("#progress") == "0 of 5 events decided"
    page.dispatch_event("body", "keydown", {"key": "ฟ", "code": "KeyA"})
    assert page.inner_text("#progress") == "1 of 5 events decided"


def test_a_decision_moves_no_row_of_a_table_that_is_filtered_and_sorted_by_decision(opened, clinic, rows):
    page = opened(clinic)
    page.click("#tab-events")
    page.select_option("[name=decision]", "undecided")
    page.click("th >> text=Decision")
    press(page, "rra")
    verdicts = [("Rejected" in row[-1], "Accepted" in row[-1]) for row in rows(page)]
    assert verdicts == [(True, False), (True, False), (False, True), (False, False), (False, False)]


def test_the_focus_outlives_a_decision_and_arrows_move_through_the_notes(opened, clinic):
    page = opened(clinic)
    page.focus("#rejected-0-0-1")
    press(page, ["Enter"])
    expect(page.locator(":focus")).to_have_text("✕ Rejected")
    page.focus("#note-0")
    press(page, ["ArrowDown", "ArrowDown", "n", "n", "p"])
    assert page.inner_text("#view .rx-note") == clinic[3].text


def test_a_missed_event_is_added_with_offsets_that_survive_emoji_and_crlf(opened, entry, saved):
    note = entry("😊\r\nมีผื่น และ ไข้\r\nหลัง 𝔸 aspirin, Xeloda", ["aspirin", "Xeloda"], ["ผื่น", "ไข้"])
    page = opened([note])
    page.click("#sheet >> text=Xeloda")
    page.click("#sheet >> text=ผื่น")
    page.click("#add")
    page.select_option("#add-m", label="aspirin")
    page.select_option("#add-f", label="ไข้")
    page.click("#add")
    page.click("#remove-0-0-1")
    path = saved(page)
    assert links(path) == [("1", "Causes", "Xeloda", "ผื่น")]
    assert read_annotations(path)[0][0] == note.text
    again = opened([note])
    load(again, path, "Loaded 1 decision ")
    assert again.locator(".card.accepted .pair").all_inner_texts() == ["Xeloda → ผื่น"]


def test_leaving_warns_only_while_decisions_are_unsaved(opened, clinic, saved):
    page = opened(clinic)
    assert not warns_on_leaving(page)
    press(page, "a")
    saved(page)
    assert not warns_on_leaving(page)
    press(page, "ku")
    with page.expect_event("dialog") as dialog:
        page.close(run_before_unload=True)
    assert dialog.value.type == "beforeunload"
    dialog.value.accept()


def test_loading_finds_mentions_by_offsets_and_keeps_what_fits_nothing(opened, clinic, entry, saved):
    first = opened(clinic)
    press(first, "ara")
    path = saved(first)
    # Another pipeline's reading of one of the two notes: a mention more, and one fewer.
    reread = entry(
        clinic[0].text,
        ["Held", "Xeloda"],
        ["Nausea"],
        [(1, 0, {"score": 0.7})],
        id="a2",
        patient="A",
        date="2024-01-22",
    )
    page = opened([reread])
    load(page, path, "Loaded 1 decision from decisions.json. It also has 2 ")
    assert page.locator(".card.rejected .pair").all_inner_texts() == ["Xeloda → Nausea"]
    assert sorted(link[1:] for link in links(saved(page, "again.json"))) == sorted(link[1:] for link in links(path))


@pytest.mark.parametrize(("answer", "kept"), [("accept", "Causes"), ("dismiss", "NotCauses")])
def test_loading_asks_before_it_overrules_the_page(opened, clinic, saved, answer, kept):
    page = opened(clinic)
    press(page, "a")
    path = saved(page)
    press(page, "krr")
    page.once("dialog", lambda dialog: getattr(dialog, answer)())
    load(page, path, "Loaded")
    assert warns_on_leaving(page)
    assert [link[1] for link in links(saved(page, "again.json"))] == [kept, "NotCauses"]


def test_a_file_that_is_not_whole_changes_nothing(opened, clinic, saved, tmp_path):
    page = opened(clinic)
    press(page, "aaa")
    content = saved(page).read_text()
    broken = json.loads(content)
    broken["notes"][1]["decisions"][0]["finding"] = 9
    page = opened(clinic)
    for number, wrong in enumerate([content[:-9], "null", json.dumps(broken)]):
        (tmp_path / f"{number}.json").write_text(wrong)
        load(page, tmp_path / f"{number}.json", f"{number}.json is not a whole decisions file")
    assert page.inner_text("#progress") == "0 of 5 events decided"
