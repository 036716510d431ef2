import math

import pytest

from rxvigil.annotations.passages import Mention, Passage
from rxvigil.calibration import fit_weights, judged_candidates

TEXT = "Cough due to lisinopril."
MENTIONS = [Mention(0, 5, "FINDING"), Mention(13, 23, "DRUG")]


def passages(true, false):
    return [Passage(TEXT, MENTIONS, [(1, 0)])] * true + [Passage(TEXT, MENTIONS, [])] * false


def test_the_fitted_score_is_the_share_of_true_links(nlp):
    weights = fit_weights(nlp, passages(100, 50))
    ((candidate, _),) = judged_candidates(nlp, passages(1, 0))
    log_odds = sum(weight * candidate.evidence[name] for name, weight in weights.items())
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(2 / 3, abs=0.01)


def test_too_few_links_give_no_weights(nlp):
    assert fit_weights(nlp, passages(3, 3)) is None
