import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from rxvigil import RxvigilError
from rxvigil.annotations.brat import parse
from rxvigil.annotations.convert import convert
from rxvigil.annotations.standoff import to_doc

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
    counts = convert(tmp_path, tmp_path / "out.spacy")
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
    assert counts["spans that do not fit whole tokens"] == 2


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


@pytest.mark.parametrize("archive", ["reference/brat.tar.xz", "corpora/maccrobat.tar.xz"])
def test_real_brat_files_keep_every_span(archive, shared, tmp_path):
    with tarfile.open(shared / archive) as files:
        files.extractall(tmp_path, filter="data")
    convert(tmp_path, tmp_path / "out.spacy")
    lines = [line for path in tmp_path.rglob("*.ann") for line in path.read_bytes().split(b"\n")]
    spans = sum(len(doc.spans["gold"]) for doc in docs_in(tmp_path / "out.spacy"))
    assert spans == sum(line.startswith(b"T") for line in lines) > 0
