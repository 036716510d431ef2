from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil import RxvigilError
from rxvigil.annotations.augment import augment
from rxvigil.annotations.brat import parse
from rxvigil.annotations.passages import to_passages
from rxvigil.annotations.sources import read_annotations

TEXT = "No fever.\n\nOn Zocor.\n\nIt gave cramps.\n\nAspirin caused a rash."
ANNOTATIONS = """\
T1\tFinding 3 8\tfever
A1\tNegated T1
T2\tDrug 14 19\tZocor
A2\tStatus T2 Past
T3\tFinding 30 36\tcramps
T4\tDRUG 39 46\tAspirin
T5\tFinding 56 60\trash
T6\tFinding 54 60\ta rash
T7\tDose 0 2\tNo
R1\tCauses Arg1:T2 Arg2:T3
R2\tCauses Arg1:T6 Arg2:T4
R3\tTreats Arg1:T4 Arg2:T3
"""


def passages_of(annotations, dropped):
    return to_passages(TEXT, parse(annotations, TEXT, name="a", source="a.ann"), dropped)


def linked_names(passage):
    names = [passage.text[mention.start : mention.end] for mention in passage.mentions]
    return [(names[drug], names[finding]) for drug, finding in passage.links]


def test_notes_are_cut_at_blank_lines_that_no_link_crosses():
    dropped = Counter()
    passages = passages_of(ANNOTATIONS, dropped)
    assert [passage.text for passage in passages] == [
        "No fever.",
        "On Zocor.\n\nIt gave cramps.",
        "Aspirin caused a rash.",
    ]
    assert [linked_names(passage) for passage in passages] == [
        [],
        [("Zocor", "cramps")],
        [("Aspirin", "a rash")],
    ]
    assert passages[0].mentions[0].flags == {"negated"}
    assert passages[1].mentions[0].status == "past"
    assert dropped == {
        "spans labelled Dose": 1,
        "overlapping or empty spans": 1,
        "relations labelled Treats": 1,
    }


def test_blanks_are_no_part_of_a_mention():
    passages = passages_of("T1\tFinding 2 11\nT2\tDrug 13 14", dropped := Counter())
    assert [p.text[m.start : m.end] for p in passages for m in p.mentions] == ["fever."]
    assert dropped == {"overlapping or empty spans": 1}


def test_an_unknown_status_is_refused():
    with pytest.raises(RxvigilError, match="a: the status of T2 is not one of"):
        passages_of(ANNOTATIONS.replace("Past", "former"), Counter())


@given(st.integers())
def test_augmentation_keeps_each_label_on_a_name_of_its_kind(seed):
    names = {"DRUG": {"Zocor", "Aspirin", "fish oil"}, "FINDING": {"fever", "cramps", "a rash", "gout"}}
    made = list(augment(passages_of(ANNOTATIONS, Counter()), {"DRUG": ["fish oil"], "FINDING": ["gout"]}, Random(seed)))
    assert sum(len(passage.mentions) for passage in made) == 5
    assert all(p.text[m.start : m.end] in names[m.label] for p in made for m in p.mentions)
    pairs = [pair for passage in made for pair in linked_names(passage)]
    assert [(drug in names["DRUG"], finding in names["FINDING"]) for drug, finding in pairs] == [(True, True)] * 2


def test_the_corpus_is_sound_and_its_splits_share_no_passage(root):
    train, dev = (
        {p.text for note in read_annotations(root / "corpus" / split) for p in to_passages(*note, Counter())}
        for split in ("train", "dev")
    )
    assert len(train) > len(dev) > 0
    assert not train & dev
