import json

import pytest

from rxvigil.annotations.convert import convert
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading
from rxvigil.errors import RxvigilError

TEXT = "😊 Somchai\r\nheld Xeloda: rash, no fever, cough"


def mention(words, **fields):
    return {"text": words, "start": TEXT.index(words), "end": TEXT.index(words) + len(words), **fields}


def decision(finding, verdict="accepted"):
    return {"medication": 0, "finding": finding, "decision": verdict, "score": 0.9}


NOTE = {
    "id": "n1",
    "patient": "P7",
    "text": TEXT,
    "medications": [mention("Xeloda", status="past", action="hold")],
    "findings": [mention("rash"), mention("fever", negated=True), mention("cough")],
    "decisions": [decision(0), decision(1, "rejected")],
}


def write(path, *notes, version=1, encoding="utf-8"):
    content = {"format": "rxvigil-decisions", "version": version, "notes": notes}
    path.write_text(json.dumps(content, ensure_ascii=False), encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_decisions_become_links_between_unreviewed_mentions(tmp_path, encoding):
    convert(write(tmp_path / "decisions.json", NOTE, encoding=encoding), tmp_path / "out.spacy")
    [(text, standoff)] = read_annotations(tmp_path / "out.spacy")
    words = {span["id"]: text[slice(*span["fragments"][0])] for span in standoff["spans"]}
    assert (text, standoff["name"], standoff["patient"]) == (TEXT, "n1", "P7")
    assert [span["label"] for span in standoff["spans"]] == ["Drug", "Finding", "Finding", "Finding"]
    assert [(link["label"], [words[id_] for _, id_ in link["arguments"]]) for link in standoff["relations"]] == [
        ("Causes", ["Xeloda", "rash"]),
        ("NotCauses", ["Xeloda", "fever"]),
    ]
    assert {(words[own["target"]], own["label"], own["value"]) for own in standoff["attributes"]} == {
        *[("Xeloda", "Status", "past"), ("Xeloda", "Action", "hold"), ("fever", "Negated", None)],
        *((own, "Unreviewed", None) for own in words.values()),
    }


def test_notes_with_one_id_or_none_stay_apart_as_brat(tmp_path):
    convert(write(tmp_path / "decisions.json", NOTE, NOTE, {**NOTE, "id": None}), tmp_path / "brat")
    assert sorted(standoff["name"] for _, standoff in read_annotations(tmp_path / "brat")) == ["n1", "n1~2", "note-3"]


def test_each_file_of_a_folder_is_one_annotators(tmp_path):
    for name in ("first", "second"):
        write(tmp_path / f"{name}.json", NOTE)
    assert [standoff["annotator"] for _, standoff in read_annotations(tmp_path)] == ["first", "second"]
    assert [own["annotator"] for _, own in read_annotations(tmp_path, Reading(annotators=["second"]))] == ["second"]
    with pytest.raises(RxvigilError, match="There are first, second"):
        read_annotations(tmp_path, Reading(annotators=["third"]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": TEXT.replace("\r", "")}, "note 2: the mention at 16 is not at its offsets"),
        ({"text": TEXT + "\0"}, "note 2: character .* is not text"),
        ({"decisions": [decision(-1)]}, "note 2: a decision names a medication or a finding that the note lacks"),
        ({"decisions": [decision(0), decision(0, "rejected")]}, "note 2: two decisions"),
        ({"decisions": [decision(0, "Somchai")]}, "notes > 2 > decisions > 1 > decision is missing or not valid"),
        ({"findings": None}, "notes > 2 > findings is missing"),
    ],
)
def test_a_fault_is_placed_and_the_note_is_not_quoted(tmp_path, change, message):
    with pytest.raises(RxvigilError, match=rf"decisions\.json[:,] {message}") as raised:
        read_annotations(write(tmp_path / "decisions.json", NOTE, {**NOTE, **change}))
    assert "Somchai" not in str(raised.value)


def test_a_file_that_is_cut_short_empty_or_of_a_later_release_is_refused(tmp_path):
    cut = write(tmp_path / "cut.json", NOTE)
    cut.write_bytes(cut.read_bytes()[:-20])
    later, empty = write(tmp_path / "later.json", NOTE, version=2), write(tmp_path / "empty.json")
    for path, message in ((cut, "line 1: not JSON"), (later, "Upgrade"), (empty, "holds no decisions")):
        with pytest.raises(RxvigilError, match=message):
            read_annotations(path)
