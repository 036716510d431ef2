"""BERT and its kin, fine-tuned under spaCy's textcat."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.classifier.textcat import TextcatModel
from rxvigil.studies.blank import blank
from rxvigil.studies.finetune import check_encoder, fine_tune
from rxvigil.studies.runs import Result
from rxvigil.studies.toxicity.method import Trainable, Training, thresholded
from rxvigil.studies.toxicity.sentences import Sentence
from rxvigil.studies.toxicity.settings import FineTuned


class EncoderMethod(Trainable):
    def __init__(self, settings: FineTuned, categories: Sequence[str]) -> None:
        self.parts = [[name] for name in categories] if settings.per_category else [categories]
        self._settings, self._blank = settings, blank()

    def check(self) -> None:
        check_encoder(self._settings.encoder)

    def predict(self, training: Training, texts: list[str], categories: Sequence[str], seed: int) -> Result:
        return thresholded(self._fit(training, categories, seed)(texts))

    def add_to(self, nlp: Language, training: Training, seed: int) -> None:
        models = [self._fit(training, part, seed) for part in self.parts]
        nlp.add_pipe("rxvigil_classifier").models = models  # type: ignore[attr-defined]

    def _fit(self, training: Training, categories: Sequence[str], seed: int) -> TextcatModel:
        fit, validation = ([self._doc(sentence, categories) for sentence in part] for part in training)
        return TextcatModel(fine_tune(self._settings, "textcat_multilabel", fit, validation, seed).nlp)

    def _doc(self, sentence: Sentence, categories: Sequence[str]) -> Doc:
        doc = self._blank.make_doc(sentence.text)
        doc.cats = {name: float(name in sentence.labels) for name in categories}
        return doc
