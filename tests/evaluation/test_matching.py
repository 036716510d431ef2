from hypothesis import given
from hypothesis import strategies as st

from rxvigil.annotations.brat import parse
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.matching import MATCHES, count
from rxvigil.pipes.facts import KINDS, Fact


def fact(kind, *ranges, value=None):
    return Fact(kind, tuple((each,) for each in ranges), value)


def counted(kind, found, gold):
    """Right, predicted and annotated, for each way of matching."""
    return dict(zip(MATCHES, count(set(found), set(gold))[KINDS.index(kind)].tolist(), strict=True))


def gold_of(text, *lines, passages=False):
    return to_gold(text, parse("\n".join(lines), text, name="a", source="a.ann"), passages=passages)


def test_other_edges_are_right_only_by_overlap_and_neighbours_not_at_all():
    gold = [fact("finding", (0, 9)), fact("finding", (20, 25)), fact("finding", (30, 35))]
    found = [fact("finding", (0, 9)), fact("finding", (22, 27)), fact("finding", (35, 40)), fact("drug", (30, 35))]
    assert counted("finding", found, gold) == {"exact": [1, 3, 3], "overlap": [2, 3, 3]}


def test_a_span_is_matched_once():
    whole, parts = [fact("finding", (0, 19))], [fact("finding", (0, 6)), fact("finding", (11, 19))]
    assert counted("finding", parts, whole)["overlap"] == [1, 2, 1]
    assert counted("finding", whole, parts)["overlap"] == [1, 1, 2]


def test_an_event_needs_both_of_its_ends():
    gold = [fact("event", (0, 5), (10, 15))]
    assert counted("event", [fact("event", (0, 5), (20, 25))], gold)["overlap"] == [0, 1, 1]
    assert counted("event", [fact("event", (0, 4), (12, 18))], gold) == {"exact": [0, 1, 1], "overlap": [1, 1, 1]}


def test_a_status_needs_its_value_and_is_not_scored_where_the_drug_has_none():
    gold = [fact("drug", (0, 5)), fact("status", (0, 5), value="past"), fact("drug", (10, 15))]
    found = [fact(kind, at, value="x") for kind in ("status", "action") for at in ((0, 5), (10, 14), (20, 25))]
    assert counted("status", found, gold)["overlap"] == [0, 2, 1]
    assert counted("action", found, gold)["overlap"] == [0, 2, 0]


def test_nested_and_discontinuous_spans_count_against_recall():
    (gold,) = gold_of(
        "lithium toxicity, arm and leg pain", "T1\tFinding 0 16", "T2\tDrug 0 7", "T3\tFinding 18 21;30 34"
    )
    found = [fact("finding", (0, 16)), fact("finding", (18, 34))]
    assert counted("drug", found, gold.facts)["exact"] == [0, 0, 1]
    assert counted("finding", found, gold.facts) == {"exact": [1, 2, 2], "overlap": [2, 2, 2]}
    assert counted("finding", [fact("finding", (26, 29))], gold.facts)["overlap"] == [0, 1, 2]


def test_a_span_that_brat_cut_at_a_line_break_is_one_span():
    (gold,) = gold_of("chest\r\npain", "T1\tfinding 0 5;7 11")
    assert gold.facts == {fact("finding", (0, 11))}


def test_a_link_may_be_drawn_either_way():
    (gold,) = gold_of("rash on Zorb", "T1\tFinding 0 4", "T2\tDrug 8 12", "R1\tCauses Arg1:T1 Arg2:T2")
    assert fact("event", (8, 12), (0, 4)) in gold.facts


@given(st.lists(st.sampled_from(["Zorb", " ", "\n", "\n\n", "\r\n\r\n", "a"]), min_size=1, max_size=20))
def test_passages_keep_each_fact_with_its_text(parts):
    text = "".join(parts)
    starts = [at for at in range(len(text)) if text.startswith("Zorb", at)]
    pieces = gold_of(text, *(f"T{at}\tDrug {at} {at + 4}" for at in starts), passages=True)
    quoted = [p.text[a - p.offset : b - p.offset] for p in pieces for each in p.facts for a, b in each.places[0]]
    assert quoted == ["Zorb"] * len(starts)


FINDINGS = st.sets(st.builds(lambda at, n: fact("finding", (at, at + n)), st.integers(0, 30), st.integers(1, 6)))


@given(FINDINGS, FINDINGS)
def test_overlap_is_no_stricter_than_exact_and_never_counts_twice(found, gold):
    counts = counted("finding", found, gold)
    assert len(found & gold) == counts["exact"][0] <= counts["overlap"][0] <= min(len(found), len(gold))
