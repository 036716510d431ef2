"""Asks about each sentence and category, and keeps a failure apart from a no."""

import warnings
from collections import Counter
from collections.abc import Sequence

from spacy.tokens import Doc

from rxvigil.errors import RxvigilError
from rxvigil.pipes.llm.client import Answer, Ollama
from rxvigil.pipes.llm.prompts import Topic, instructions, quoted, read_topics
from rxvigil.pipes.llm.settings import Connection
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.pipes.sentence_cats import set_categories, worded_sentences


class LanguageModel(RulePipe):
    def __init__(
        self, connection: Connection, *, categories: Sequence[str], files: Sequence[str], strict: bool
    ) -> None:
        self.client, self.strict = Ollama(connection), strict
        self.failures: Counter[str] = Counter()
        self._categories, self._files = categories, files
        self._topics: dict[str, Topic] | None = None

    def get_rules(self) -> dict[str, Topic]:
        # The files are read at first use: a saved pipeline brings their content, and may load where they are not.
        if self._topics is None:
            known = read_topics(self._files)
            if unknown := [name for name in self._categories if name not in known]:
                raise RxvigilError(f"rxvigil_llm: {unknown[0]} is no category. Choose from {', '.join(known)}.")
            self._topics = {name: known[name] for name in self._categories or known}
        return self._topics

    def set_rules(self, rules: dict[str, Topic]) -> None:
        self._topics = rules

    def _answers(self, texts: list[str]) -> dict[str, list[Answer]]:
        prompts = {name: instructions(topic) for name, topic in self.get_rules().items()}
        if texts:
            self.client.check()  # for each note, since a name can be given to another model at any time
        answers = {}
        # One category at a time, so that the server reads its instructions once.
        for name, prompt in prompts.items():
            by_text = {text: self.client.ask(prompt, quoted(text)) for text in dict.fromkeys(texts)}
            answers[name] = [by_text[text] for text in texts]
        return answers

    def __call__(self, doc: Doc) -> Doc:
        places, texts = worded_sentences(doc)
        answers = self._answers(texts)
        failures = Counter(answer.failure for each in answers.values() for answer in each if answer.failure)
        self.failures.update(failures)
        if failures:
            causes = ", ".join(f"{count} {cause}" for cause, count in sorted(failures.items()))
            if self.strict:
                raise RxvigilError(f"rxvigil_llm: some questions about this note failed: {causes}.")
            warnings.warn(f"rxvigil_llm: some questions failed: {causes}. See doc._.llm_answers.", stacklevel=1)
        set_categories(doc, places, {name: [answer.present for answer in each] for name, each in answers.items()})
        doc._.llm_answers = [
            {"category": name, "sentence": place, **answer._asdict()}
            for name, each in answers.items()
            for place, answer in zip(places, each, strict=True)
        ]
        return doc
