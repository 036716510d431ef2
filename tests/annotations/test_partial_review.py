"""Notes of which a reviewer decided only some links."""

from collections import Counter
from random import Random

import pytest

from rxvigil.annotations.augment import augment
from rxvigil.annotations.examples import to_example
from rxvigil.annotations.passages import Passage, to_passages
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.scores import score
from rxvigil.pipes.reader import learning
from rxvigil.pipes.reader.windows import Window

TEXT = "Codeine caused nausea, rash and itching.\n\nShe takes aspirin for pain."
ANNOTATIONS = """T1\tDrug 0 7\tCodeine
T2\tFinding 15 21\tnausea
T3\tFinding 23 27\trash
T4\tFinding 32 39\titching
T5\tDrug 52 59\taspirin
A1\tUnreviewed T1
R1\tCauses Arg1:T1 Arg2:T2
R2\tNotCauses Arg1:T1 Arg2:T3
"""


@pytest.fixture
def annotated(tmp_path):
    (tmp_path / "note.txt").write_text(TEXT)
    (tmp_path / "note.ann").write_text(ANNOTATIONS)
    (only,) = read_annotations(tmp_path, Reading())
    return only


def test_only_the_decided_links_are_learnt(annotated, blank):
    (passage,) = to_passages(*annotated, Counter())
    reference = to_example(blank(), passage).reference
    window = Window(0, len(reference), [], list(range(len(reference) + 1)))
    targets = learning.targets(reference, [window], ["arrhythmia"])
    assert list(targets) == ["links"]
    assert [(reference[rows[2]].text, *truth) for rows, truth, _ in targets["links"]] == [("nausea", 1), ("rash", 0)]


def test_a_partly_reviewed_passage_is_never_joined_to_another(annotated):
    passages = [*to_passages(*annotated, Counter()), *[Passage("Well.", [], [])] * 20]
    epoch = list(augment(passages, {"DRUG": [], "FINDING": []}, Random(0)))
    assert [("Well" in passage.text, passage.rejected) for passage in epoch if passage.links] == [(False, [(0, 2)])]


def test_only_the_decided_events_are_scored(annotated, nlp):
    assert len(nlp(TEXT)._.record["adverse_events"]) == 3
    scores = score(nlp, to_gold(*annotated))
    assert {(each.kind, each.right, each.predicted, each.annotated) for each in scores} == {("event", 1, 2, 1)}
