"""Projects as sites really lay them out, from the export to the passages that the reader learns from."""

import runpy
import zipfile

import cassis
import pytest
import typer

from rxvigil import RxvigilError
from rxvigil.annotations.convert import convert
from rxvigil.annotations.examples import read_passages
from rxvigil.annotations.sources import read_annotations
from rxvigil.evaluation.gold import to_gold

TEXT = "Zocor gave cramps, no rash."
PLACES = [(0, 5), (11, 17), (22, 26)]
LEARNT = [("DRUG", "not_taken", "stop", set()), ("FINDING", None, None, set()), ("FINDING", None, None, {"negated"})]
USE = {"Status": "Not taken", "Action": "Stop"}
PLAIN = [
    ("Entity", {"label": "Drug", **USE}),
    ("Entity", {"label": "Finding"}),
    ("Entity", {"label": "Finding", "Negated": True}),
    ("Link", {"label": "Causes"}),
]
RENAMED = [
    ("Entity", {"label": "Medication", "Use": "Refused", "Change": "stop"}),
    ("Entity", {"label": "Problem", "Assertion": "present"}),
    ("Entity", {"label": "Problem", "Assertion": "absent"}),
    ("Link", {"label": "ADE"}),
]
NAMES = "from,to\nMedication,Drug\nProblem,Finding\nADE,Causes\nUse,Status\nChange,Action\nAssertion=absent,Negated\n"
VALUES = "use = refused,Status=not_taken\n"


@pytest.fixture
def export(tmp_path):
    """Writes a curated export. Each document has the drug, the two findings and the link, as a layer and features."""

    def write(annotations, documents=1):
        types = cassis.TypeSystem()
        layers = {name: types.create_type(f"webanno.custom.{name}") for name in dict(annotations)}
        for layer, name, value in ((layer, *item) for layer, features in annotations for item in features.items()):
            if not layers[layer].get_feature(name):
                types.create_feature(layers[layer], name, f"uima.cas.{'Boolean' if value is True else 'String'}")
        *mentions, (link, features) = annotations
        for end in ("Governor", "Dependent"):
            types.create_feature(layers[link], end, "uima.tcas.Annotation")
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
            for n in range(documents):
                cas = cassis.Cas(types, sofa_string=f"{TEXT} Day {n}.")
                spans = [layers[k](begin=a, end=b, **own) for (k, own), (a, b) in zip(mentions, PLACES, strict=True)]
                cas.add_all([*spans, layers[link](begin=11, end=17, Governor=spans[0], Dependent=spans[1], **features)])
                archive.writestr(f"curation/{n}.txt/CURATION_USER.json", cas.to_json())
        return path

    return write


def converted(source, table=""):
    (labels := source.with_name("labels.csv")).write_text(table)
    output = source.with_name("notes.spacy")
    return output, str(convert(source, output, labels=labels if table else None))


@pytest.mark.parametrize(
    ("annotations", "table"),
    [
        pytest.param(PLAIN, "", id="plain"),
        pytest.param(RENAMED, NAMES + VALUES, id="a site's own names"),
        pytest.param(
            [
                ("Entity", {"code": "C10", "entityType": "Drug", "Negated": "No", **USE}),
                ("Entity", {"entityType": "Finding", "Status": "resolved", "Negated": "no", "Family": "0"}),
                ("Entity", {"entityType": "Finding", "Negated": "Yes"}),
                ("Link", {"certainty": "likely", "linkType": "Causes"}),
            ],
            "",
            id="several features, and flags as words",
        ),
        pytest.param(
            [
                ("Drug", {"route": "oral", **USE}),
                ("Finding", {"origin": "drug"}),
                ("Finding", {"Negated": "negated"}),
                ("Causes", {"certainty": "likely"}),
            ],
            "",
            id="a layer for each",
        ),
        pytest.param(
            [("Medication", {"kind": "statin", **USE}), ("Problem", {}), ("Problem", {"Negated": True}), ("ADE", {})],
            NAMES,
            id="layers named in the table",
        ),
    ],
)
def test_the_annotations_reach_training_and_scoring(annotations, table, export):
    output, summary = converted(export(annotations), table)
    (passage,) = read_passages(output)
    assert [(m.label, m.status, m.action, m.flags) for m in passage.mentions] == LEARNT
    assert passage.links == [(0, 1)]
    assert "uses 2 findings, 1 links, 1 drugs, 1 statuses, 1 actions, 1 flags" in summary
    (gold,) = to_gold(*read_annotations(output)[0])
    assert sorted(fact.value or fact.kind for fact in gold.facts if fact.kind != "finding") == [
        *("drug", "event", "not_taken", "stop")
    ]


def test_a_row_for_a_layer_does_not_relabel_its_other_kinds(export):
    kinds = [("Medication", {"label": label}) for label in ("Medication", "Dose", "Dose")]
    _, summary = converted(export([*kinds, ("Link", {})]), NAMES)
    assert "uses 1 drugs\n" in summary


def test_the_summary_says_what_to_put_in_the_table(export):
    output, summary = converted(export(RENAMED), NAMES)
    assert "stops, until --labels renames them, at 1 Use=Refused" in summary
    with pytest.raises(RxvigilError, match=r"0.txt: the status of T1 .* \(at character 0\).* --labels"):
        read_passages(output)


def test_a_flag_that_is_neither_yes_nor_no_is_not_taken_for_yes(export):
    output, _ = converted(export([*PLAIN[:2], ("Entity", {"label": "Finding", "Negated": "affirmed"}), PLAIN[3]]))
    with pytest.raises(RxvigilError, match="the negated of T3 is not one of yes, no"):
        read_passages(output)


def test_attributes_and_links_that_are_not_learnt_are_counted(export):
    annotations = [("Entity", {"label": "Drug", "Action": "stop"}), ("Entity", {"label": "Finding", "Negation": True})]
    output, summary = converted(export([*annotations, PLAIN[2], ("Link", {"label": "Causes", "negated": True})]))
    assert "leaves out 1 actions of drugs with no status, 1 Negation attributes of findings, 1 negated links" in summary
    assert read_passages(output)[0].links == []


def test_a_layer_with_no_plain_label_lists_its_features(export):
    _, summary = converted(export([*[("Entity", {"group": "A", "site": "B"})] * 3, ("Link", {})]))
    assert "3 annotations are labelled Entity, after their layer (or --feature group | site)" in summary


def test_the_workflow_splits_one_export_and_refuses_what_it_cannot_learn(export, root, tmp_path, capsys):
    main, source = runpy.run_path(str(root / "scripts" / "convert.py"))["main"], export(RENAMED, documents=5)
    with pytest.raises(typer.Exit):
        main(source, source, tmp_path)
    assert "renames labels with --labels" in capsys.readouterr().err
    (table := tmp_path / "labels.csv").write_text(NAMES + VALUES)
    main(source, source, tmp_path, str(table))
    train, dev = ({p.text for p in read_passages(tmp_path / f"{part}.spacy")} for part in ("train", "dev"))
    assert (len(train), len(dev), train & dev) == (4, 1, set())
