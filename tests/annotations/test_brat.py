import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from rxvigil import RxvigilError
from rxvigil.annotations.brat import parse
from rxvigil.annotations.brat_writer import configuration, to_ann, write_brat
from rxvigil.annotations.convert import convert
from rxvigil.annotations.standoff import empty, to_doc

TEXT = "🙂 Secretol\r\ngave left and right leg pain"
ANNOTATIONS = """\
E1\tHarm:T4 Cause:T1 Theme:T2
T1\tDrug 2 10\tSecretol
T2\tFinding 17 21;32 40\tleft leg pain
T3\tStem 2 8\tSecret
T4\tTrigger 12 16\tgave
T5\tImplicit 4 4\t
R1\tCauses Arg1:T1 Arg2:T2\t
A1\tStatus T1 past
M2\tNegated E1
N1\tReference T1 RxNorm:1\tsecretol
#1\tAnnotatorNotes T2\tboth legs
*\tEquiv T1 T3
"""
FAULTS = {
    "shifted offsets": ("T1\tDrug 3 11\tSecretol", "line 1: the text of T1 is not at its offsets"),
    "past the end": ("\nT1\tDrug 2 99\tSecretol", "line 2: the offsets of T1"),
    "spaces for tabs": ("T1 Drug 2 10 Secretol", "line 1: expected an id, a tab"),
    "no offsets": ("T1\tDrug\tSecretol", "line 1: a span needs"),
    "twice": ("T1\tDrug 2 10\tSecretol\nT1\tDrug 2 10\tSecretol", "line 2: T1 is defined twice"),
    "dangling": ("R1\tCauses Arg1:T1 Arg2:T2", "line 1: it refers to an id"),
    "unknown kind": ("Secretol\tDrug 2 10", "line 1: an id starts with"),
}


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(Vocab()))


def test_every_kind_of_annotation_reaches_the_docbin(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    (tmp_path / "a.ann").write_bytes(ANNOTATIONS.replace("\n", "\r\n").encode())
    summary = convert(tmp_path, tmp_path / "out.spacy")
    (doc,) = docs_in(tmp_path / "out.spacy")
    assert doc.text == TEXT
    assert [(span.id_, span.label_, span.text) for span in doc.spans["gold"]] == [
        ("T1", "Drug", "Secretol"),
        ("T2", "Finding", "left and right leg pain"),
        ("T3", "Stem", "Secretol"),
        ("T4", "Trigger", "gave"),
        ("T5", "Implicit", ""),
    ]
    standoff = doc._.standoff
    assert standoff["spans"][1]["fragments"] == [[17, 21], [32, 40]]
    assert standoff["events"][0]["arguments"] == [["trigger", "T4"], ["Cause", "T1"], ["Theme", "T2"]]
    assert standoff["relations"][0]["arguments"] == [["Arg1", "T1"], ["Arg2", "T2"]]
    assert [(a["label"], a["value"]) for a in standoff["attributes"]] == [
        ("Status", "past"),
        ("Negated", None),
    ]
    assert standoff["normalisations"][0]["value"] == "RxNorm:1"
    assert standoff["notes"][0]["text"] == "both legs"
    assert standoff["equivalences"][0]["arguments"] == [["", "T1"], ["", "T3"]]
    assert [span.text for span in doc.ents] == ["Secretol", "gave"]
    assert str(summary).splitlines()[1:] == [
        "doc._.standoff holds every annotation. Of them,",
        '  doc.spans["gold"] widens 1 spans that do not fit whole tokens, 1 discontinuous spans',
        "  doc.ents leaves out 1 discontinuous spans, 1 zero-width or blank spans, 1 stacked or overlapping spans",
        "  training the reader uses 1 links, 1 drugs, 1 statuses, 1 findings",
        "  training the reader leaves out 1 spans labelled Stem, 1 spans labelled Trigger, 1 spans labelled Implicit, "
        "1 events, 1 equivalences",
    ]


@pytest.mark.parametrize(("annotations", "message"), FAULTS.values(), ids=list(FAULTS))
def test_faults_name_the_line_and_quote_nothing(annotations, message):
    with pytest.raises(RxvigilError, match=f"a.ann, {message}") as caught:
        parse(annotations, TEXT, name="a", source="a.ann")
    assert "Secret" not in str(caught.value)


def test_a_failed_conversion_keeps_the_earlier_output(tmp_path):
    (tmp_path / "a.ann").write_text("")
    (output := tmp_path / "out.spacy").write_text("earlier")
    with pytest.raises(RxvigilError, match=r"a\.txt"):
        convert(tmp_path, output)
    assert output.read_text() == "earlier"


@given(text=st.text("ab1. \r\n🙂ก", min_size=1), data=st.data())
def test_offsets_survive_and_the_view_covers_them(text, data, rules):
    start, end = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=2, max_size=2)))
    quoted = " ".join(text[start:end].split())
    doc = to_doc(rules.tokenizer, text, parse(f"T1\tX {start} {end}\t{quoted}", text, name="a", source="a.ann"))
    assert doc._.standoff["spans"][0]["fragments"] == [[start, end]]
    assert text[start:end].strip() in doc.spans["gold"][0].text


def test_brat_to_docbin_to_brat_gives_the_same_bytes(tmp_path):
    files = {
        "ward/a.v2.txt": f"{TEXT}\r\n",
        "ward/a.v2.ann": "\ufeff" + ANNOTATIONS.replace("\n", "\r\n\r\n").rstrip(),
        "b.txt": "\ufeff  ",
        "b.ann": "",
        "annotation.conf": "[entities]\nDrug\n",
    }
    (tmp_path / "in" / "ward").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "in" / name).write_bytes(content.encode())
    convert(tmp_path / "in", tmp_path / "out.spacy")
    convert(tmp_path / "out.spacy", out := tmp_path / "out")
    assert {p.relative_to(out).as_posix(): p.read_bytes().decode() for p in out.rglob("*.*")} == files


def test_written_lines_read_back_as_the_same_annotations():
    standoff = parse(ANNOTATIONS, TEXT, name="a", source="a.ann")
    assert parse(to_ann(TEXT, standoff), TEXT, name="a", source="a.ann") == standoff
    assert "[events]\nHarm\tCause*:<ANY>, Theme*:<ANY>\n" in configuration([standoff])
    assert "Negated\tArg:<ANY>\nStatus\tArg:<ANY>, Value:past\n" in configuration([standoff])


@given(text=st.text("ab \t\r\n🙂ก\u2028"), label=st.text("a |\t\n:", min_size=1), data=st.data())
def test_any_span_is_written_on_one_line_and_covers_the_same_words(text, label, data):
    offsets = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=4, max_size=4)))
    standoff = empty("a")
    standoff["spans"].append({"id": "T1", "label": label, "fragments": [offsets[:2], offsets[2:]]})
    standoff["attributes"].append({"id": "A1", "label": label, "target": "T1", "value": label, "text": None})
    written = to_ann(text, standoff)
    (span,) = parse(written, text, name="a", source="a.ann")["spans"]
    covered = {i for start, end in span["fragments"] for i in range(start, end)}
    assert covered == {i for i in [*range(*offsets[:2]), *range(*offsets[2:])] if text[i] not in "\r\n"}
    assert written.count("\n") == 2


@pytest.mark.parametrize("name", ["../a", "a/../../b", "..\\a"])
def test_a_name_cannot_leave_the_folder(name, tmp_path):
    with pytest.raises(RxvigilError, match="cannot be the name"):
        write_brat(tmp_path / "out", name, "", empty(name))
    assert list(tmp_path.iterdir()) == []
