import io
import zipfile

import cassis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil import RxvigilError
from rxvigil.annotations.inception.tsv import read_tsv
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading

TEXT = "😊 simvas(20) หลังอาหาร"
PRO, SIMVASTATIN = "18629005 |Administration of drug|", "387584000 |Simvastatin|"
TSV = f"""\
#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.CustomMCN|Concept|negated|comment
#T_SP=webanno.custom.Frame|ROLE_webanno.custom.Frame:roles_webanno.custom.FrameRolesLink|webanno.custom.CustomMCN
#T_RL=webanno.custom.Predicate|name|BT_webanno.custom.CustomMCN


#Text={TEXT}
1-1	0-2	😊	_	_	_	_	_	_	_
1-2	3-13	simvas(20)	_	_	_	_	_	_	_
1-2.1	3-3		18629005 \\|Administration of drug\\|	false	*	_	_	_	_
1-2.2	3-9	simvas	387584000 \\|Simvastatin\\|[1]|*[2]	true[1]|false[2]	\
a\\;b\\n[1]|*[2]	_	_	uses	1-2.1[0_1]
1-3	14-23	หลังอาหาร	_	_	_	drug	1-2.2[1]	_	_
"""


@pytest.fixture(scope="module")
def cas():
    """The same annotations as `TSV`."""
    types = cassis.TypeSystem()
    span, frame, relation = (types.create_type(f"webanno.custom.{n}") for n in ("CustomMCN", "Frame", "Predicate"))
    link = types.create_type("webanno.custom.FrameRolesLink", "uima.cas.TOP")
    for owner, name, kind in [
        (span, "Concept", "uima.cas.String"),
        (span, "negated", "uima.cas.Boolean"),
        (span, "comment", "uima.cas.String"),
        (frame, "roles", "uima.cas.FSArray"),
        (link, "role", "uima.cas.String"),
        (link, "target", span),
        (relation, "name", "uima.cas.String"),
        (relation, "Governor", span),
        (relation, "Dependent", span),
    ]:
        types.create_feature(owner, name, kind)
    cas = cassis.Cas(types, sofa_string=TEXT)
    implicit = span(begin=2, end=2, Concept=PRO, negated=False)
    drug = span(begin=2, end=8, Concept=SIMVASTATIN, negated=True, comment="a;b\n")
    roles = types.get_type("uima.cas.FSArray")(elements=[link(role="drug", target=drug)])
    cas.add_all([implicit, drug, span(begin=2, end=8), frame(begin=13, end=22, roles=roles)])
    cas.add(relation(begin=2, end=8, name="uses", Governor=implicit, Dependent=drug))
    return cas


def described(standoff):
    spans = {span["id"]: (*span["fragments"][0], span["label"]) for span in standoff["spans"]}
    return (
        sorted(spans.values()),
        [
            (k["label"], [(role, spans[id_]) for role, id_ in k["arguments"]])
            for k in standoff["relations"] + standoff["events"]
        ],
        {(spans[a["target"]], a["label"], a["value"]) for a in standoff["attributes"] if a["target"] in spans},
    )


@pytest.mark.parametrize("kind", ["tsv", "crlf", "json", "xmi", "xmi without types", "zip"])
def test_every_format_gives_the_same_annotations(kind, cas, folder):
    xmi = {"a.xmi": cas.to_xmi(), "TypeSystem.xml": cas.typesystem.to_xml()}
    files = {
        "tsv": {"a.tsv": TSV},
        "crlf": {"a.tsv": "\ufeff" + TSV.replace("\n", "\t\r\n").replace(f"{TEXT}\t", TEXT)},
        "json": {"a.json": cas.to_json()},
        "xmi": xmi,
        "xmi without types": {"a.xmi": xmi["a.xmi"]},
        "zip": {"a.zip": ""},
    }[kind]
    source = folder("in", files)
    if kind == "zip":
        with zipfile.ZipFile(source / "a.zip", "w") as archive:
            for name, content in xmi.items():
                archive.writestr(name, content)
    implicit, drug, frame = (2, 2, PRO), (2, 8, SIMVASTATIN), (13, 22, "Frame")
    for path in (source, source / next(iter(files))):
        ((text, standoff),) = read_annotations(path)
        assert (text, standoff["name"]) == (TEXT, "a")
        assert described(standoff) == (
            [implicit, drug, (2, 8, "CustomMCN"), frame],
            [("uses", [("Arg1", implicit), ("Arg2", drug)]), ("Frame", [("trigger", frame), ("drug", drug)])],
            {
                (implicit, "Concept", PRO),
                (drug, "Concept", SIMVASTATIN),
                (drug, "negated", None),
                (drug, "comment", "a;b\n"),
            },
        )


def test_arrays_document_features_and_other_views_survive(folder):
    types = cassis.TypeSystem()
    span, about = types.create_type("custom.Drug"), types.create_type("custom.About", "uima.cas.AnnotationBase")
    types.create_feature(span, "codes", "uima.cas.StringArray")
    types.create_feature(span, "status", "uima.cas.String")
    types.create_feature(span, "rank", "uima.cas.Integer")
    types.create_feature(about, "kind", "uima.cas.String")
    cas = cassis.Cas(types, sofa_string="aspirin")
    codes = types.get_type("uima.cas.StringArray")(elements=["x", "y"])
    cas.add_all([span(begin=0, end=7, codes=codes, status="past", rank=0), about(kind="letter")])
    other = cas.create_view("Thai")
    other.sofa_string = "ยา"
    other.add(span(begin=0, end=2))
    source = folder("in", {"a.xmi": cas.to_xmi(), "typesystem.xml": types.to_xml()})
    (_, main), (text, thai) = read_annotations(source)
    assert described(main)[0] == [(0, 0, "letter"), (0, 7, "Drug")]
    assert [(a["label"], a["value"]) for a in main["attributes"] if a["target"] == "T1"] == [
        ("codes", "x"),
        ("codes", "y"),
        ("status", "past"),
        ("rank", "0"),
    ]
    assert (text, thai["name"], described(thai)[0]) == ("ยา", "a.Thai", [(0, 2, "Drug")])


def test_layers_and_features_can_be_chosen(folder):
    source = folder("in", {"a.tsv": TSV})
    reading = Reading(layers=["custommcn"], features=["CustomMCN.comment"])
    ((_, standoff),) = read_annotations(source, reading)
    assert [span["label"] for span in standoff["spans"]] == ["a;b\n", "CustomMCN", "CustomMCN"]
    assert (len(standoff["relations"]), standoff["events"]) == (1, [])
    assert reading.notices["annotations left out, being of other layers"] == 1
    with pytest.raises(RxvigilError, match=r"--layer Drug: .* webanno\.custom\.Frame"):
        read_annotations(source, Reading(layers=["Drug"]))


@given(
    words=st.lists(st.text("aก😊_|", min_size=1), min_size=1, max_size=5), value=st.text("a\\[]|_;*->\t\n1", min_size=1)
)
def test_tsv_offsets_and_escapes(words, value):
    escaped = "".join({"\t": "\\t", "\n": "\\n"}.get(c, f"\\{c}" if c in "\\[]|_;*" else c) for c in value)
    lines, position = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=custom.Span|value"], 0
    for number, word in enumerate(words, 1):
        end = position + len(word.encode("utf-16-le")) // 2
        lines += ["", f"#Text={word}", f"{number}-1\t{position}-{end}\t{word}\t{escaped}"]
        position = end + 2
    document = read_tsv("\n".join(lines), "a.tsv")
    assert [(document.text[a.start : a.end], a.values) for a in document.annotations] == [
        (word, [("value", value)]) for word in words
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", TSV.replace("14-23", "14-99"), "line 12: the offsets"),
        ("a.tsv", TSV.replace("0-2", "0-99999999999"), "line 8: the offsets are past the limit"),
        ("a.tsv", TSV.replace("1-2.1[0_1]", "1-9[0_1]"), "line 11: it refers to a row 1-9"),
        ("a.tsv", TSV.replace("1-2.2[1]", "1-2.2"), "line 12: .* missing or ambiguous"),
        ("a.tsv", TSV.replace("😊\t_\t", "😊\t"), "line 8: the header declares 7"),
        ("a.tsv", "id\ttext\n1\tsimvas", "no readable annotations.*Backup export"),
        ("a.xmi", "<xmi simvas", "not a whole UIMA CAS"),
        ("a.xmi", "<!DOCTYPE a []><a>simvas</a>", "DOCTYPE"),
        ("a.json", '{"%TYPES": simvas', "not a whole UIMA CAS"),
        ("a.zip", "simvas", "not a whole zip"),
        ("a.spacy", "simvas", "not a spaCy DocBin"),
    ],
    ids=lambda value: value[:12],
)
def test_faults_name_the_file_and_quote_nothing(name, content, message, folder):
    with pytest.raises(RxvigilError, match=f"{name}.*{message}") as caught:
        read_annotations(folder("in", {name: content}) / name)
    assert "simvas" not in str(caught.value)


VERSIONS = [
    ("a.txt", "INITIAL_CAS", "NEW", "_"),
    ("a.txt", "ann", "FINISHED", "A1"),
    ("a.txt", "CURATION_USER", "CURATION_FINISHED", "A2"),
    ("b.txt", "ann", "FINISHED", "B1"),
    ("b.txt", "bob", "FINISHED", "B2"),
    ("b.txt", "CURATION_USER", "CURATION_IN_PROGRESS", "B3"),
    ("c.txt", "bob", "IN_PROGRESS", "C1"),
]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, "A2 B1 B2"),
        ({"unfinished": True}, "A2 B1 B2 C1"),
        ({"curated": True}, "A2"),
        ({"curated": True, "unfinished": True}, "A2 B3"),
        ({"annotators": ["bob"]}, "B2"),
        ({"every_annotator": True}, "A1 B1 B2"),
    ],
)
def test_which_versions_of_a_project_are_read(options, labels, project):
    documents = read_annotations(project(*VERSIONS), reading := Reading(**options))
    assert sorted(standoff["spans"][0]["label"] for _, standoff in documents) == labels.split()
    assert reading.notices["unfinished versions left out (--unfinished takes them)"] == ("unfinished" not in options)


def test_an_unknown_annotator_is_told_who_there_is(project):
    with pytest.raises(RxvigilError, match=r"no readable work by eve. It has that of CURATION_USER, ann, bob"):
        read_annotations(project(*VERSIONS), Reading(annotators=["eve"]))


def test_a_project_gives_back_the_text_that_tsv_omits(project):
    with zipfile.ZipFile(path := project(VERSIONS[1]), "a") as archive:
        archive.writestr("source/a.txt", "Take aspirin\r\n\r\n")
    assert read_annotations(path)[0][0] == "Take aspirin\r\n\r\n"


def test_an_unzipped_export_of_curated_xmi(cas, tmp_path):
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        archive.writestr("CURATION_USER.xmi", cas.to_xmi())
        archive.writestr("TypeSystem.xml", cas.typesystem.to_xml())
    (folder := tmp_path / "export" / "curation" / "a.txt").mkdir(parents=True)
    (folder / "inception-document123.zip").write_bytes(inner.getvalue())
    ((_, standoff),) = read_annotations(tmp_path)
    assert (standoff["name"], standoff["annotator"], len(standoff["spans"])) == ("a.txt", "CURATION_USER", 4)


def test_loose_documents_are_not_taken_for_a_project_or_for_their_own_output(folder):
    source = folder("in", {"annotation/ann/a.tsv": TSV, "out.spacy": ""})
    assert [standoff["name"] for _, standoff in read_annotations(source)] == ["annotation/ann/a"]
