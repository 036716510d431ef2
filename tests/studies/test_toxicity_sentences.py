import json

import pytest
from spacy.tokens import DocBin

pytest.importorskip("sklearn")

from rxvigil.annotations import docbin
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import to_doc
from rxvigil.errors import RxvigilError
from rxvigil.studies.toxicity.sentences import Sentence, read_sentences
from rxvigil.studies.toxicity.settings import Data

CATEGORIES = ["arrhythmia", "heart_failure"]
EXPECTED = [
    Sentence("Afib, and edema.", ("arrhythmia", "heart_failure"), "n1"),
    Sentence("Eats well.", (), "n1"),
    Sentence("In flutter.", ("arrhythmia",), "n2"),
]


def read(path, **settings):
    return read_sentences(Data(path=str(path), **settings), CATEGORIES)


def cats(sentence):
    return {name: float(name in sentence.labels) for name in CATEGORIES}


@pytest.mark.parametrize(
    "content",
    [
        'text,note,arrhythmia,heart_failure\n"Afib, and edema.",n1,1,1\nEats well.,n1,0,0\nIn flutter.,n2,1.0,0\n',
        "\ufeffOur labels\r\n\r\nNote ID;Sentence;Heart Failure;ARRHYTHMIA\r\nN1;Afib, and edema.;Yes;x\r\n;;;\r\n"
        "n1;Eats well.;NO;\r\nn2 ;In flutter.;false;X\r\n",
        'note,text,labels\nn1,"Afib, and edema.",Heart failure; arrhythmia\nn1,Eats well.,\nn2,In flutter.,arrhythmia',
    ],
    ids=["columns", "as typed", "lists"],
)
def test_csv(tmp_path, content):
    (tmp_path / "s.csv").write_text(content, "utf-8", newline="")
    assert read(tmp_path / "s.csv") == EXPECTED


@pytest.mark.parametrize("labels", [cats, lambda each: {"cats": cats(each)}, lambda each: {"labels": each.labels}])
def test_json_lines(tmp_path, labels):
    rows = [{"text": each.text, "note": each.group, **labels(each)} for each in EXPECTED]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert read(tmp_path / "s.jsonl") == EXPECTED


def test_docs_with_cats(tmp_path, blank):
    docs = list(blank().pipe(each.text for each in EXPECTED))
    for doc, each in zip(docs, EXPECTED, strict=True):
        doc.cats, doc.user_data["note"] = cats(each), each.group
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "s.spacy")
    assert read(tmp_path / "s.spacy") == EXPECTED


def test_brat_and_its_docbin(tmp_path, blank):
    (tmp_path / "n1.txt").write_text("Afib, and edema. Eats well. Not labelled.")
    (tmp_path / "n1.ann").write_text(
        "T1\tSentence 0 16\tAfib, and edema.\nA1\tarrhythmia T1\nA2\theart_failure T1\nT2\tSentence 17 27\tEats well.\n"
    )
    (tmp_path / "n2.txt").write_text("In flutter.")
    (tmp_path / "n2.ann").write_text("T1\tSentence 0 11\tIn flutter.\nA1\tarrhythmia T1\n")
    assert read(tmp_path) == read(tmp_path / "n*.ann") == EXPECTED
    docbin.write(tmp_path / "s.spacy", [to_doc(blank().tokenizer, *each) for each in read_annotations(tmp_path)])
    assert read(tmp_path / "s.spacy") == EXPECTED


def test_one_category_may_have_a_label_of_yes_or_no(tmp_path):
    (tmp_path / "s.csv").write_text("text,note,label\na,1,1\nb,1,no\n")
    assert [each.labels for each in read_sentences(Data(path=str(tmp_path / "s.csv")), ["rash"])] == [("rash",), ()]


def test_patients_are_preferred_to_notes(tmp_path):
    (tmp_path / "s.csv").write_text("text,note,mrn,labels\na,1,7,arrhythmia\nb,2,7,heart_failure\nc,2,7,rash\n")
    groups = {
        level: [each.group for each in read(tmp_path / "s.csv", group=level, categories=CATEGORIES)]
        for level in ("auto", "note", "sentence")
    }
    assert groups == {"auto": ["7", "7", "7"], "note": ["1", "2", "2"], "sentence": ["0", "1", "2"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,labels\nZyxwell,arrhythmia", "no sentence names its note"),
        ("text,note,patient,labels\na,1,7,\nZyxwell,2,,", "line 3: this sentence has no patient"),
        ("text,note\nZyxwell,1", 'no "labels" column'),
        ("text,note,labels\na,1,Zyxwell", "line 2: a label is not one of"),
        ("text,note,labels\n,1,arrhythmia", "line 2: the sentence is empty"),
        ("text,note,labels\na,1,arrhythmia\nb,1,", "no sentence is labelled heart_failure"),
        ("text,note,arrhythmia,heart_failure\na,1,Zyxwell,0", "line 2: the value of arrhythmia is neither"),
        ("text,note,arrhythmia,heart_failure\na,1,0.5,0", "line 2: the value of arrhythmia is neither"),
        ("text,note,arrhythmia,heart_failure\na,1,1,\nb,1,,\nc,1,0,1", "line 3: arrhythmia is blank"),
        ("text,note,arrhythmia\na,1,1", "no column for heart_failure"),
        ("text,note,labels\n", "no labelled sentences"),
    ],
)
def test_faults_are_named_by_place_and_quote_nothing(tmp_path, content, message):
    (tmp_path / "s.csv").write_text(content)
    with pytest.raises(RxvigilError, match=message) as raised:
        read(tmp_path / "s.csv")
    assert "Zyxwell" not in str(raised.value)


def test_a_category_that_cats_leave_out_is_not_a_no(tmp_path):
    (tmp_path / "s.jsonl").write_text('{"text": "a", "note": 1, "cats": {"arrhythmia": 1}}')
    with pytest.raises(RxvigilError, match="line 1: its cats have no heart_failure"):
        read(tmp_path / "s.jsonl")
