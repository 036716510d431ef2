"""Linear models and forests over n-grams, as plain numbers: using one needs neither pickle nor scikit-learn."""

import re
from collections import Counter
from collections.abc import Sequence
from math import hypot, log, tanh
from typing import Any

from spacy.strings import hash_string  # type: ignore[attr-defined, unused-ignore]

WORD = re.compile(r"[^\W_]+")

# A node is [feature, threshold, left, right], or at a leaf [share of positives].
Tree = list[list[Any]]


def features(text: str, longest: int) -> list[int]:
    """Lower-case n-grams without symbols. They are hashed, so that a saved model does not list the notes' words."""
    words = WORD.findall(text.lower())
    sizes = range(1, longest + 1)
    return [hash_string(" ".join(words[at : at + size])) for size in sizes for at in range(len(words) - size + 1)]


def logistic(margin: float) -> float:
    return (1 + tanh(margin / 2)) / 2


class NgramModel:
    """`state` has `ngrams`, `features`, and either `idf` and `linear` (weights and a bias for each category) or
    `forests` (trees for each category)."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state
        self._columns = {feature: column for column, feature in enumerate(state["features"])}

    def __call__(self, texts: Sequence[str]) -> dict[str, list[float]]:
        rows = [self._counts(text) for text in texts]
        if "forests" in self.state:
            return {
                name: [sum(_leaf(tree, row) for tree in trees) / len(trees) for row in rows]
                for name, trees in self.state["forests"].items()
            }
        vectors = [self._tf_idf(row) for row in rows]
        return {
            name: [logistic(bias + sum(weights[at] * value for at, value in vector.items())) for vector in vectors]
            for name, (weights, bias) in self.state["linear"].items()
        }

    def _counts(self, text: str) -> Counter[int]:
        return Counter(self._columns[each] for each in features(text, self.state["ngrams"]) if each in self._columns)

    def _tf_idf(self, counts: Counter[int]) -> dict[int, float]:
        values = {column: (1 + log(count)) * self.state["idf"][column] for column, count in counts.items()}
        length = hypot(*values.values())
        return {column: value / length for column, value in values.items()}


def _leaf(tree: Tree, counts: Counter[int]) -> float:
    node = tree[0]
    while len(node) > 1:
        feature, threshold, left, right = node
        node = tree[left if counts.get(feature, 0) <= threshold else right]
    return node[0]
