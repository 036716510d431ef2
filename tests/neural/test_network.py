import numpy as np
import pytest
from thinc.api import Model

from rxvigil.neural.network import build_network

QUESTIONS = {
    "tags": [[0, 2], [1, 4], [3, 3]],
    "links": [[0, 1, 4, 6], [4, 6, 3, 4], [0, 2, 2, 3]],
}


def features(head):
    return build_network(Model("encoder", print)).get_ref(head).layers[0]


def test_ranges_give_their_means_and_an_empty_one_zeros():
    vectors = np.arange(8, dtype="float32").reshape(4, 2)
    assert features("tags").predict((vectors, np.array(QUESTIONS["tags"]))).tolist() == [
        [1, 2],
        [4, 5],
        [0, 0],
    ]


@pytest.mark.parametrize("head", QUESTIONS)
def test_gradients_agree_with_finite_differences(head):
    random = np.random.default_rng(0)
    layer, rows = features(head), np.array(QUESTIONS[head])
    vectors, direction = random.normal(size=(2, 6, 3)).astype("float32")
    output, backprop = layer.begin_update((vectors, rows))
    weights = random.normal(size=output.shape).astype("float32")
    ahead, behind = ((layer.predict((vectors + step * direction, rows)) * weights).sum() for step in (0.01, -0.01))
    assert (backprop(weights) * direction).sum() == pytest.approx((ahead - behind) / 0.02, rel=0.01)
