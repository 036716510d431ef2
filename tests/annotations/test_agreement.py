import csv
import json
from collections import Counter

import krippendorff
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rxvigil.annotations.agreement.statistics import cohen_kappa, krippendorff_alpha
from rxvigil.annotations.agreement.units import align

TEXT = "aspirin gave =rash and nausea today"
ANN = "T1\tDrug 0 7\nT2\tFinding 13 18\nT3\tFinding 23 29\n"
ANN += "R1\tCauses Arg1:T1 Arg2:T2\nR2\tCauses Arg1:T1 Arg2:T3\nA1\tStatus T1 past\n"
BOB = "T7\tDrug 0 8\nT8\tDrug 13 18\nT9\tFinding 23 29\nT4\tTime 30 35\n"
BOB += "R1\tCauses Arg2:T9 Arg1:T7\nA1\tStatus T7 active\n"
VALUES = st.sampled_from([None, 1, 2, 3])


def tally(units):
    return Counter(map(tuple, units))


def test_alpha_of_krippendorffs_worked_example():
    """Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[value for value in unit if value != "."] for unit in zip(*observers, strict=True)]
    assert krippendorff_alpha(tally(units)) == pytest.approx(0.743, abs=5e-4)


@given(st.lists(st.lists(VALUES, min_size=3, max_size=3), min_size=1))
def test_alpha_agrees_with_the_krippendorff_package(units):
    given_values = [[value for value in unit if value] for unit in units]
    assume(len({value for unit in given_values if len(unit) > 1 for value in unit}) > 1)
    data = [[value or float("nan") for value in observer] for observer in zip(*units, strict=True)]
    assert krippendorff_alpha(tally(given_values)) == pytest.approx(
        krippendorff.alpha(data, level_of_measurement="nominal")
    )


def test_kappa_of_a_two_by_two_table():
    """Observed agreement is 35 of 50, and chance agreement 0.5 * 0.6 + 0.5 * 0.4."""
    assert cohen_kappa(tally(["yy"] * 20 + ["yn"] * 5 + ["ny"] * 10 + ["nn"] * 15)) == pytest.approx(0.4)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_kappa_agrees_with_scikit_learn(pairs):
    metrics = pytest.importorskip("sklearn.metrics")
    assume(len({value for pair in pairs for value in pair}) > 1)
    assert cohen_kappa(tally(pairs)) == pytest.approx(metrics.cohen_kappa_score(*zip(*pairs, strict=True)))


def test_one_value_leaves_the_coefficients_undefined():
    assert [f(tally(units)) for f in (krippendorff_alpha, cohen_kappa) for units in ([], ["aa", "aa"])] == [None] * 4


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=4), min_size=2, max_size=4))
def test_alignment_keeps_every_stacked_label_and_pairs_like_ones(stacks):
    rows = [labels for _, labels in align([{(): stack} for stack in stacks])]
    for who, stack in enumerate(stacks):
        assert sorted(row[who] for row in rows if row[who]) == sorted(stack)
    common = sum(min(stack.count(label) for stack in stacks) for label in "abc")
    assert sum(len(set(row)) == 1 for row in rows) == common


@pytest.fixture
def work(folder):
    files = {"ann/a.ann": ANN, "bob/a.ann": BOB, "ann/b.ann": ""}
    return folder("work", files | {name.replace(".ann", ".txt"): TEXT for name in files})


def test_figures_worked_by_hand(work, run):
    result = run("agreement", work / "ann", work / "bob", "--json")
    assert "1 documents left out, having only one annotator" in result.stderr
    levels = json.loads(result.stdout)["levels"]
    # The units are Drug/Drug, Finding/Drug, Finding/Finding and none/Time.
    assert levels["entities"]["alpha"] == pytest.approx(1 - 4 * 7 / (64 - 9 - 9 - 1 - 1))
    (pair,) = levels["entities"]["pairs"]
    assert (pair["kappa"], pair["f1"]) == pytest.approx(((2 / 4 - 4 / 16) / (1 - 4 / 16), 4 / 7))
    assert pair["f1_by_label"] == pytest.approx({"Drug": 2 / 3, "Finding": 2 / 3, "Time": 0})
    assert (levels["relations"]["units"], levels["relations"]["pairs"][0]["f1"]) == (12, pytest.approx(2 / 3))
    # Of the ordered pairs of four spans, both link one, ann links another, and nobody links ten.
    assert levels["relations"]["alpha"] == pytest.approx(1 - 2 * 23 / (24**2 - 3**2 - 21**2))
    assert json.loads(run("agreement", work, "--json").stdout)["levels"] == levels


def test_disagreements_are_listed_and_their_text_goes_only_to_the_file(work, run, tmp_path):
    result = run("agreement", work, "--disagreements", tmp_path / "d.csv")
    assert "a, entities at 13-18: ann: Finding, bob: Drug" in result.output
    assert "rash" not in result.output
    assert list(csv.reader((tmp_path / "d.csv").read_text("utf-8-sig").splitlines())) == [
        ["document", "level", "place", "text", "ann", "bob"],
        ["a", "entities", "at 13-18", "'=rash", "Finding", "Drug"],
        ["a", "entities", "at 30-35", "today", "(none)", "Time"],
        ["a", "relations", "at 0-7 > 13-18", "aspirin > =rash", "Causes", "(none)"],
        ["a", "attributes", "at 0-7 Status", "aspirin", "past", "active"],
    ]


def test_relations_from_stacked_spans_are_told_apart(folder, run):
    spans = "T1\tPRO 0 0\nT2\tMED 0 0\nT3\tSUB 0 7\n"
    files = {"a/n.ann": f"{spans}R1\tuses Arg1:T1 Arg2:T3", "b/n.ann": f"{spans}R1\tuses Arg1:T2 Arg2:T3"}
    levels = json.loads(run("agreement", folder("w", files | {"a/n.txt": TEXT, "b/n.txt": TEXT}), "--json").stdout)[
        "levels"
    ]
    assert (levels["entities"]["alpha"], levels["relations"]["pairs"][0]["f1"]) == (1, 0)


def test_three_annotators_who_each_did_part_of_a_project(project, run):
    source = project(
        *[("1.txt", user, "FINISHED", "Drug") for user in ("ann", "bob")],
        *[("2.txt", user, "FINISHED", "Finding") for user in ("bob", "eve")],
        ("2.txt", "ann", "IN_PROGRESS", "_"),
        ("2.txt", "INITIAL_CAS", "FINISHED", "_"),
        ("2.txt", "CURATION_USER", "CURATION_FINISHED", "Drug"),
    )
    result = json.loads(run("agreement", source, "--json").stdout)
    assert (result["levels"]["entities"]["alpha"], result["disagreements"]) == (1, [])
    assert [pair["annotators"] for pair in result["levels"]["entities"]["pairs"]] == [["ann", "bob"], ["bob", "eve"]]
    (found,) = json.loads(run("agreement", source, "--json", "--unfinished").stdout)["disagreements"]
    assert found["labels"] == {"ann": None, "bob": "Finding", "eve": "Finding"}


def test_what_cannot_be_compared_is_refused(work, run):
    assert "No document has two annotators" in run("agreement", work / "ann").output
    (work / "bob/a.txt").write_text(TEXT.upper())
    result = run("agreement", work)
    assert (result.exit_code, "a: ann and bob have different texts" in result.output) == (2, True)


def test_free_text_stays_off_the_terminal_and_comments_need_not_agree(folder, run):
    files = {f"{who}/a.txt": "aspirin 81 or 75" for who in ("ann", "bob")}
    for who, dose in (("ann", "81 mg"), ("bob", "75 mg")):
        files[f"{who}/a.ann"] = f"T1\tDrug 0 7\taspirin\nA1\tDose T1 {dose}\nA2\tComment T1 seen by {who}\n"
    source = folder("in", files)
    assert run("agreement", source).output.endswith("1 disagreements\n  a, attributes at 0-7 Dose\n")
    assert run("agreement", source, "--disagreements", source / "ann/a.ann").exit_code == 2
    assert (source / "ann/a.ann").read_text() == files["ann/a.ann"]
