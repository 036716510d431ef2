import csv
import shutil
import tarfile

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Span

from rxvigil import RxvigilError
from rxvigil.terminology.snomed import UnknownConceptError, UpperConcepts, upper_concept
from rxvigil.terminology.snomed_release import IS_A, read_release

SUBSTANCE, ROUTE = 105590001, 284009009
A, B, C, D, E, F, LONG = 100001, 100002, 100003, 100004, 100005, 100006, 999999999999999991
# id, effectiveTime, active, child, parent, type
ROWS = [
    (1, 20020131, 1, A, SUBSTANCE, IS_A),
    (2, 20020131, 1, LONG, 138875005, IS_A),
    (3, 20020131, 1, LONG, A, IS_A),
    (4, 20240131, 0, B, SUBSTANCE, IS_A),
    (4, 20020131, 1, B, SUBSTANCE, IS_A),
    (5, 20020131, 0, B, ROUTE, IS_A),
    (5, "", 1, B, ROUTE, IS_A),
    (6, 20020131, 1, C, SUBSTANCE, 363698007),
    (7, 20020131, 1, D, SUBSTANCE, IS_A),
    (8, 20020131, 1, E, A, IS_A),
    (9, 20020131, 1, E, B, IS_A),
    (10, 20020131, 1, F, A, IS_A),
    (11, 20020131, 1, F, ROUTE, IS_A),
    (12, 20020131, 1, A, LONG, IS_A),
]


def write_release(folder, rows, kind="Full_INT", name="Relationship"):
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["id\teffectiveTime\tactive\tsourceId\tdestinationId\ttypeId", *("\t".join(map(str, row)) for row in rows)]
    (folder / f"sct2_{name}_{kind}_20240131.txt").write_text("\r\n".join(lines) + "\r\n")
    concepts = f"id\teffectiveTime\tactive\n{D}\t20240131\t0\n{D}\t20020131\t1\n{A}\t20020131\t0\n{A}\t20240131\t1\n"
    (folder / f"sct2_Concept_{kind}_20240131.txt").write_text(concepts)
    return folder


@pytest.mark.parametrize(
    ("value", "label"),
    [
        ("387584000 |Simvastatin (substance)|", "SUB"),
        ("http://snomed.info/id/26643006", "ROU"),
        ("SNOMED:229797004", "TIM"),
        (20050000, "TIM"),
        ("732935002", "UNI"),
        ("MEAS", "MEAS"),
        *((number, "DEC") for number in ("0.5", "20", "1/2", "500000", "1,000,000", "๒")),
    ],
)
def test_the_builtin_table(value, label):
    assert upper_concept(value) == label


@pytest.mark.parametrize("value", ["26643007", "22298006 |Myocardial infarction|", "", "aspirin", "nan"])
def test_an_unknown_concept_is_never_defaulted(value):
    with pytest.raises(UnknownConceptError):
        upper_concept(value)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_full_release(zipped, tmp_path):
    release = write_release(tmp_path / "release/Full/Terminology", ROWS).parent.parent
    for other in ("StatedRelationship", "RelationshipConcreteValues"):
        write_release(release / "Full/Terminology", [(20, 20240131, 1, C, ROUTE, IS_A)], name=other)
    concepts = UpperConcepts.load(shutil.make_archive(tmp_path / "z", "zip", release) if zipped else release)
    assert [concepts.label(concept) for concept in (A, LONG, B, F)] == ["SUB", "SUB", "ROU", "ROU"]
    for concept, reason in ((C, "under no known"), (D, "inactive"), (E, "equally near"), (LONG + 1, "under no known")):
        with pytest.raises(UnknownConceptError, match=f"{concept} is {reason}"):
            concepts.label(concept)


def test_an_extension_adds_to_and_retires_from_its_base(tmp_path):
    write_release(tmp_path / "base", ROWS[:3], "Snapshot_INT")
    write_release(tmp_path / "th", [(3, 20250131, 0, LONG, A, IS_A), (30, 20250131, 1, B, A, IS_A)], "Snapshot_TH1000")
    labels = UpperConcepts.load(tmp_path).labels
    assert (labels[str(B)], str(LONG) in labels) == ("SUB", False)


def test_overrides_win_and_cover_descendants(tmp_path):
    (table := tmp_path / "overrides.csv").write_text(
        f"Concept ID;Label\n{A} |Something|;TIM\n{E};{ROUTE}\nก่อน;RTIM\n", "utf-8"
    )
    release = write_release(tmp_path / "release", ROWS)
    assert [upper_concept(value, release, table) for value in (A, LONG, E, "ก่อน")] == ["TIM", "TIM", "ROU", "RTIM"]
    assert upper_concept("26643006", overrides={"26643006": "ORAL"}) == "ORAL"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.521E+15,TIM", "line 2: a spreadsheet"),
        (f"{A},", "line 2: a row needs"),
        (f"{A},X\n{A},Y", "line 3: an earlier"),
    ],
)
def test_faulty_overrides(rows, message, tmp_path):
    (table := tmp_path / "overrides.csv").write_text(f"concept,label\n{rows}\n")
    with pytest.raises(RxvigilError, match=message):
        UpperConcepts.load(overrides=table)


def test_faulty_releases(tmp_path):
    with pytest.raises(RxvigilError, match="a Delta holds only changes"):
        read_release(write_release(tmp_path / "delta", ROWS, "Delta_INT"))
    with pytest.raises(RxvigilError, match=r"sct2_Relationship_Full.*line 3: expected RF2"):
        read_release(write_release(tmp_path / "cut", [ROWS[0], ROWS[1][:3]]))


@settings(max_examples=40)
@given(edges=st.lists(st.tuples(st.sampled_from([A, B, C, E, F]), st.sampled_from([A, B, C, E, F, SUBSTANCE, ROUTE]))))
def test_the_walk_down_gives_what_a_walk_up_would(edges, tmp_path_factory):
    rows = [(n, 20020131, 1, child, parent, IS_A) for n, (child, parent) in enumerate(edges)]
    labels = UpperConcepts.load(write_release(tmp_path_factory.mktemp("release"), rows)).labels
    for concept in (A, B, C, E, F):
        level = {concept}
        for _ in range(6):
            if level.isdisjoint({SUBSTANCE, ROUTE}):
                level = {parent for child, parent in edges if child in level}
        found = [label for upper, label in ((SUBSTANCE, "SUB"), (ROUTE, "ROU")) if upper in level]
        assert labels.get(str(concept)) == (found[0] if len(found) == 1 else None)


def test_the_pipe_maps_reports_and_is_saved_without_the_release(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("rxvigil_upper_concepts", config={"release": str(write_release(tmp_path / "release", ROWS))})
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(tmp_path / "release")
    nlp = spacy.load(tmp_path / "model")
    doc = nlp.make_doc("a b c d")
    doc.ents = [
        Span(doc, 0, 1, "X", kb_id=str(A)),
        Span(doc, 1, 2, f"{B} |B|"),
        Span(doc, 2, 3, str(D)),
        Span(doc, 3, 4, "X"),
    ]
    spans = nlp(doc).spans
    assert [(span.label_, span.kb_id_) for span in spans["upper_concepts"]] == [("SUB", str(A)), ("ROU", str(B))]
    assert [(span.label_, span.kb_id_) for span in spans["unknown_concepts"]] == [("inactive", str(D))]


def test_the_pipelines_own_concepts_map_to_their_labels(nlp):
    mapper = spacy.blank("en").add_pipe("rxvigil_upper_concepts", config={"spans_key": "concepts"})
    doc = mapper(nlp("simvastatin 20 mg 1 tab po daily"))
    labels = [span.label_ for span in doc.spans["concepts"]]
    assert {"SUB", "ROU", "DEC"} <= set(labels)
    assert [span.label_ for span in doc.spans["upper_concepts"]] == labels


def test_snomeds_own_files(shared, tmp_path):
    for name in ("snomed", "thai_paper"):
        with tarfile.open(shared / f"reference/{name}.tar.xz") as files:
            files.extractall(tmp_path, filter="data")
    for kind in ("", "Snapshot", "Full"):
        labels = UpperConcepts.load(tmp_path / "snomed/rf2-dummy" / kind, {"138875005": "ROOT"}).labels
        assert labels["900000000000013009"] == "ROOT"
    with (tmp_path / "thai_paper/concept_to_label.tsv").open() as file:
        expected = {row["concept_id"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}
    assert {concept: upper_concept(concept) for concept in expected} == expected
