"""Logistic regression and a linear SVM on sublinear TF-IDF, and a random forest on n-gram counts."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from spacy.language import Language

from rxvigil.pipes.classifier.ngrams import NgramModel, Tree, features, logistic
from rxvigil.studies.runs import Result
from rxvigil.studies.toxicity.method import Trainable, Training, thresholded
from rxvigil.studies.toxicity.settings import Forest, Logistic, Svm


class ClassicalMethod(Trainable):
    """One binary model for each category, with balanced class weights."""

    def __init__(self, settings: Logistic | Svm | Forest, categories: Sequence[str]) -> None:
        self.parts, self._settings = [categories], settings

    def predict(self, training: Training, texts: list[str], categories: Sequence[str], seed: int) -> Result:
        vectoriser, models = self._fit(training, seed)
        vectors = vectoriser.transform(texts)
        return thresholded({name: _scores(model, vectors) for name, model in models.items()})

    def add_to(self, nlp: Language, training: Training, seed: int) -> None:
        vectoriser, models = self._fit(training, seed)
        columns = vectoriser.vocabulary_
        state: dict[str, Any] = {"ngrams": self._settings.ngrams, "features": sorted(columns, key=columns.get)}
        if isinstance(self._settings, Forest):
            state["forests"] = {name: [_tree(each.tree_) for each in m.estimators_] for name, m in models.items()}
        else:
            state["idf"] = vectoriser.idf_.tolist()
            state["linear"] = {name: [m.coef_[0].tolist(), float(m.intercept_[0])] for name, m in models.items()}
        nlp.add_pipe("rxvigil_classifier").models = [NgramModel(state)]  # type: ignore[attr-defined]

    def _fit(self, training: Training, seed: int) -> tuple[Any, dict[str, Any]]:
        analyzer = partial(features, longest=self._settings.ngrams)
        make = CountVectorizer if isinstance(self._settings, Forest) else partial(TfidfVectorizer, sublinear_tf=True)
        vectoriser = make(analyzer=analyzer)
        vectors = vectoriser.fit_transform([sentence.text for sentence in training.whole])
        models = {}
        for name in self.parts[0]:
            gold = [name in sentence.labels for sentence in training.whole]
            # All of a rare category's sentences may be in the test fold.
            models[name] = (self._model(seed) if len(set(gold)) > 1 else DummyClassifier()).fit(vectors, gold)
        return vectoriser, models

    def _model(self, seed: int) -> Any:
        settings, common = self._settings, {"class_weight": "balanced", "random_state": seed}
        if isinstance(settings, Forest):
            return RandomForestClassifier(settings.trees, **common)
        return (LinearSVC if isinstance(settings, Svm) else LogisticRegression)(C=settings.c, max_iter=5000, **common)


def _scores(model: Any, vectors: Any) -> list[float]:
    if isinstance(model, DummyClassifier):
        return model.predict(vectors).astype(float).tolist()
    if isinstance(model, RandomForestClassifier):
        return model.predict_proba(vectors)[:, 1].tolist()
    return list(map(logistic, model.decision_function(vectors)))


def _tree(tree: Any) -> Tree:
    arrays = tree.feature, tree.threshold, tree.children_left, tree.children_right
    shares = (tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1)).tolist()
    nodes = zip(*(array.tolist() for array in arrays), strict=True)
    return [list(node) if node[2] >= 0 else [share] for node, share in zip(nodes, shares, strict=True)]
