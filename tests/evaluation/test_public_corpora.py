import json
import runpy
import tarfile
from itertools import chain, combinations

import numpy as np
import pytest

from rxvigil.errors import RxvigilError
from rxvigil.evaluation.benchmarks import BENCHMARKS, Measure, measure
from rxvigil.evaluation.corpora import read_phee
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.matching import count
from rxvigil.evaluation.splits import ade_split, bc5cdr_split, phee_split, pubmed_id
from rxvigil.pipes.facts import Fact


@pytest.fixture(scope="module")
def corpora(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    for name in ("ade_v2", "bc5cdr", "phee"):
        with tarfile.open(shared / "corpora" / f"{name}.tar.xz") as files:
            files.extractall(folder / name, [file for file in files if "/clean/" not in file.name], filter="data")
    return folder


def quoted(document, kind):
    (gold,) = to_gold(*document)
    places = (fact.places for fact in gold.facts if fact.kind == kind)
    return {tuple("…".join(gold.text[a:b] for a, b in place) for place in each) for each in places}


def abstracts(documents):
    return set(map(pubmed_id, documents))


def test_phee_pairs_are_those_of_adverse_events_that_are_not_negated(tmp_path):
    text = "Zorb with Quel gave arm and leg pain, but no rash; Vant gave relief."

    def argument(*fragments):
        return {"text": [fragments], "start": [[text.index(fragment) for fragment in fragments]]}

    def event(kind, drug, effect, **treatment):
        return {"event_type": kind, "Treatment": {"Drug": argument(drug), **treatment}, "Effect": argument(*effect)}

    events = [
        event("Adverse_event", "Zorb", ["arm", "pain"], Combination=[{"Drug": argument("Quel")}]),
        {**event("Adverse_event", "Zorb", ["rash"]), "Negated": {"value": True}},
        event("Potential_therapeutic_event", "Vant", ["relief"]),
    ]
    (tmp_path / "a.json").write_text(json.dumps({"id": "7_1", "context": text, "annotations": [{"events": events}]}))
    (document,) = read_phee(tmp_path / "a.json")
    assert quoted(document, "event") == {("Zorb", "arm…pain"), ("Quel", "arm…pain")}
    assert quoted(document, "drug") == {("Zorb",), ("Quel",), ("Vant",)}
    assert quoted(document, "finding") == {("arm…pain",), ("rash",)}


def test_the_corpora_are_read_whole(corpora):
    ade = list(chain(*ade_split(corpora, 0)))
    assert (len(ade), sum(len(standoff["relations"]) for _, standoff in ade)) == (4272, 6821)
    (title,) = (document for document in ade if pubmed_id(document) == "10030778")
    assert quoted(title, "event") == {("azithromycin", "ototoxicity")}
    bc5cdr = bc5cdr_split(corpora)
    assert sum(len(standoff["spans"]) for _, standoff in chain(*bc5cdr)) == 15_935 + 12_850
    assert quoted(bc5cdr.test[0], "finding") == {("delirium",), ("ulcers",)}
    assert list(map(len, phee_split(corpora))) == [2898, 961, 968]


@pytest.mark.parametrize("split", [bc5cdr_split, phee_split])
def test_no_abstract_is_in_two_parts(corpora, split):
    for first, second in combinations(map(abstracts, split(corpora)), 2):
        assert min(len(first), len(second)) >= 40
        assert not first & second


def test_the_ade_folds_share_abstracts_with_their_training_parts_but_no_sentence(corpora):
    tested = seen = 0
    for fold in range(BENCHMARKS["ade"].folds):
        train, dev, test = ade_split(corpora, fold)
        assert not abstracts(train) & abstracts(dev)
        assert not {text for text, _ in train + dev} & {text for text, _ in test}
        known = abstracts(train + dev)
        tested, seen = tested + len(test), seen + sum(pubmed_id(document) in known for document in test)
    assert (seen, tested) == (3816, 4272)


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(RxvigilError, match=r"train\.json"):
        phee_split(tmp_path)


def test_measures_average_kinds_and_folds_and_resample_whole_abstracts():
    drugs, finding = {Fact("drug", (((n, n + 1),),)) for n in range(3)}, {Fact("finding", (((5, 6),),))}
    documents = [("", {"name": name}) for name in ("1_1", "1_2")]
    no_findings, perfect = (np.array([count(found, drugs | finding)] * 2) for found in (drugs, drugs | finding))
    measures = [Measure("macro", ("drug", "finding"), macro=True), Measure("micro", ("drug", "finding"))]
    found = measure(measures, [(documents, no_findings), (documents, perfect)])
    assert found["macro"].value == (0.5 + 1) / 2
    assert found["micro"].value == pytest.approx((6 / 7 + 1) / 2)
    assert np.isnan(found["macro"].low)  # the four sentences are of one abstract


def test_the_script_scores_a_saved_model_on_the_test_part(blank, corpora, root, tmp_path):
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FINDING", "pattern": "delirium"}])
    (tmp_path / "bc5cdr-0").mkdir()
    nlp.to_disk(tmp_path / "bc5cdr-0" / "model-best")
    runpy.run_path(str(root / "scripts/public_benchmarks.py"))["main"]("bc5cdr", corpora, tmp_path, score_only=True)
    scores = json.loads((tmp_path / "bc5cdr.json").read_text())
    assert scores["chemicals"]["value"] == 0
    assert 0 < scores["chemicals and diseases"]["value"] < scores["diseases"]["value"] < scores["diseases"]["high"]
