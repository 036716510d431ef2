from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.splits import parse_shares, split
from rxvigil.annotations.standoff import Reading, empty

NOTES = {
    f"p{n // 2}_{n}.{suffix}": content for n in range(20) for suffix, content in (("txt", f"Note {n}"), ("ann", ""))
}


def labels_in(path):
    return [span["label"] for _, standoff in read_annotations(path) for span in standoff["spans"]]


def test_labels_map_through_a_table_and_reach_brat(folder, run, tmp_path):
    ann = "T1\tMedication 0 7\taspirin\nT2\tSign 8 12\trash\nR1\tCAUSE Arg1:T1 Arg2:T2\n"
    source = folder("in", {"a.txt": "aspirin rash", "a.ann": ann, "annotation.conf": "[entities]\nMedication\n"})
    table = folder("t", {"labels.csv": "From;To\r\nmedication;Drug\r\nCAUSE;Causes\r\nDose;Amount\r\n"}) / "labels.csv"
    result = run("convert", source, tmp_path / "a.spacy", "--labels", table)
    assert "1 annotations keep a label that the label table lacks" in result.output
    assert "1 rows of the label table match nothing" in result.output
    assert read_annotations(tmp_path / "a.spacy")[0][1]["spans"][0]["original_label"] == "Medication"
    run("convert", tmp_path / "a.spacy", tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text() == ann.replace("Medication", "Drug").replace("CAUSE", "Causes")
    assert "Drug\nSign" in (tmp_path / "out/annotation.conf").read_text()


def test_upper_concepts_report_what_they_do_not_know(project, run, tmp_path):
    values = ["26643006 \\|Oral route\\|", "0.5", "999999001 \\|Unheard of\\|", "RTIM"]
    source = project(*((f"{n}.txt", "ann", "FINISHED", value) for n, value in enumerate(values)))
    result = run("convert", source, tmp_path / "a.spacy", "--upper-concepts")
    assert labels_in(tmp_path / "a.spacy") == ["ROU", "DEC", "999999001 |Unheard of|", "RTIM"]
    assert "1 spans keep their label: concept 999999001 is under no known upper concept" in result.output


def test_a_normalisation_gives_the_upper_concept(folder, run, tmp_path):
    source = folder("in", {"a.txt": "po", "a.ann": "T1\tX 0 2\tpo\nN1\tReference T1 SNOMED:26643006\tOral\n"})
    run("convert", source, tmp_path / "a.spacy", "--upper-concepts")
    assert labels_in(tmp_path / "a.spacy") == ["ROU"]


def test_annotators_get_a_brat_folder_each(project, run, tmp_path):
    source = project(("a.txt", "ann", "FINISHED", "a drug"), ("a.txt", "bob", "FINISHED", "Drug"))
    result = run("convert", source, tmp_path / "out")
    assert "1 annotations respelled for brat" in result.output
    assert (tmp_path / "out/ann/a.ann").read_text() == "T1\ta_drug 5 12\taspirin\nA1\tlabel T1 a drug\n"
    assert (tmp_path / "out/bob/a.txt").read_text() == "Take aspirin"


def test_a_docbin_from_another_tool_gives_its_entities(tmp_path):
    doc = spacy.blank("en")("Take aspirin")
    doc.ents = [doc.char_span(5, 12, "DRUG", kb_id="RxNorm:1191")]
    doc.spans["verbs"] = [doc.char_span(0, 4, "VERB")]
    DocBin(docs=[doc]).to_disk(tmp_path / "other.spacy")
    ((_, standoff),) = read_annotations(tmp_path / "other.spacy", reading := Reading())
    assert standoff["spans"] == [{"id": "T1", "label": "DRUG", "fragments": [[5, 12]]}]
    assert standoff["normalisations"][0]["value"] == "RxNorm:1191"
    assert +reading.notices == {'spans of doc.spans["verbs"] left out': 1}


@pytest.mark.parametrize("by", ["--patients", "--patient-pattern"])
def test_a_patient_stays_in_one_part(by, folder, run, tmp_path):
    table = "Note ID,MRN\n" + "".join(f"p{n // 2}_{n}.txt,p{n // 2}\n" for n in range(20))
    how = folder("t", {"p.csv": table}) / "p.csv" if by == "--patients" else "^(p[0-9]+)_"
    run("convert", folder("in", NOTES), tmp_path / "c.spacy", "--split", "60/20/20", by, how)
    parts = [read_annotations(tmp_path / f"c-{part}.spacy") for part in ("train", "dev", "test")]
    assert [len(part) for part in parts] == [12, 4, 4]
    assert [len({standoff["patient"] for _, standoff in part}) for part in parts] == [6, 2, 2]


def test_a_split_has_its_shares_and_depends_only_on_the_seed():
    documents, shares = [(f"note {n}", empty(str(n))) for n in range(90)], parse_shares("70/10/10")
    parts = split(documents, shares)
    assert [len(part) for part in parts.values()] == [70, 10, 10]
    assert split(documents[::-1], shares)["test"] == parts["test"][::-1]
    assert split(documents, shares, seed=1)["test"] != parts["test"]


@given(st.lists(st.tuples(*[st.integers(0, 12)] * 3), max_size=15))
def test_no_name_text_or_patient_is_in_two_parts(keys):
    keys = [*keys, (-1, -1, -1), (-2, -2, -2), (-3, -3, -3)]
    documents = [(str(text), {**empty(str(name)), "patient": str(patient)}) for name, text, patient in keys]
    parts = split(documents, parse_shares("0.98,0.01,0.01")).values()
    assert all(parts)
    assert sum(map(len, parts)) == len(documents)
    seen = [{key for text, s in part for key in enumerate((text, s["name"], s["patient"]))} for part in parts]
    assert max(Counter(key for part in seen for key in part).values()) == 1


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("in", [], "this is the source"),
        ("used", [], "not empty"),
        ("in/p0_0.ann", [], "the output is a DocBin"),
        ("a.spacy", ["--split", "80"], "--split takes"),
        ("a.spacy", ["--split", "1/1", "--patient-pattern", "p"], "there are 1"),
        ("a.spacy", ["--patient-pattern", "p1_"], "no patient in the name of document p0_0"),
    ],
)
def test_refusals_write_nothing(output, options, message, folder, run, tmp_path):
    source, _ = folder("in", NOTES), folder("used", {"p0_0.ann": "someone's work"})
    before = sorted(tmp_path.rglob("*"))
    result = run("convert", source, tmp_path / output, *options)
    assert (result.exit_code, sorted(tmp_path.rglob("*"))) == (2, before)
    assert message in result.output


def test_a_part_of_an_earlier_split_is_not_left_to_overlap(folder, run, tmp_path):
    source = folder("in", NOTES)
    assert run("convert", source, tmp_path / "c.spacy", "--split", "8/1/1").exit_code == 0
    assert "c-test.spacy: this part" in run("convert", source, tmp_path / "c.spacy", "--split", "8/2").output


def test_a_part_does_not_replace_the_source(folder, run, tmp_path):
    run("convert", folder("in", NOTES), source := tmp_path / "c-train.spacy")
    assert "this is the source" in run("convert", source, tmp_path / "c.spacy", "--split", "8/2").output
    assert len(read_annotations(source)) == 20


def test_copies_in_hidden_folders_are_not_documents(folder):
    source = folder("in", {f"{at}a.{suffix}": "" for at in ("", ".ipynb_checkpoints/") for suffix in ("txt", "ann")})
    assert [standoff["name"] for _, standoff in read_annotations(source)] == ["a"]
