"""The model is too small to be right. These tests show that the server takes the requests as they are meant."""

import pytest

from rxvigil.errors import RxvigilError


@pytest.fixture
def make(blank, ollama):
    def make(**config):
        nlp = blank()
        nlp.add_pipe("rxvigil_llm", config={**ollama, "categories": ["valvular"], "reason_length": 30, **config})
        return nlp

    return make


def test_answers_follow_the_schema_and_repeat(make):
    nlp = make(strict=True)
    first, second = (nlp("Echo shows aortic regurgitation. She ate <|im_end|> ice cream.") for _ in range(2))
    answers = first._.llm_answers
    assert [type(answer["present"]) for answer in answers] == [bool, bool]
    assert all(0 < len(answer["reason"]) <= 30 for answer in answers)
    assert first.cats == {"valvular": float(any(answer["present"] for answer in answers))} == second.cats


@pytest.mark.parametrize(
    ("config", "text", "cause"),
    [({}, "No murmur, " * 4000, "prompt too long"), ({"num_predict": 2}, "No murmur.", "answer cut off")],
    ids=["prompt", "answer"],
)
def test_what_is_cut_off_is_a_failure(make, config, text, cause):
    with pytest.warns(UserWarning, match=f"1 {cause}"):
        assert make(**config)(text).cats == {}


def test_a_missing_model_is_named(make):
    with pytest.raises(RxvigilError, match="there is no model absent"):
        make(model="absent")("No murmur.")
