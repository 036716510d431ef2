"""A local language model, zero-shot and with error-analysis prompting."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

from spacy.language import Language

from rxvigil.pipes.llm.client import Answer, Ollama
from rxvigil.pipes.llm.prompts import Topic, instructions, quoted
from rxvigil.pipes.llm.settings import Connection
from rxvigil.studies.runs import Result
from rxvigil.studies.toxicity.method import Trainable, Training
from rxvigil.studies.toxicity.reasoning import choose_examples
from rxvigil.studies.toxicity.settings import ErrorAnalysis, ZeroShot

# Each answer and its seconds, by connection and prompt and then by sentence. Every fold and both methods put the
# same zero-shot questions, and an answer depends on no other sentence, so it is asked for once.
Memory = dict[tuple[Connection, str], dict[str, tuple[Answer, float]]]


class PromptMethod(Trainable):
    def __init__(self, settings: ZeroShot, topics: Mapping[str, Topic], memory: Memory) -> None:
        self.parts = [[name] for name in topics]
        self._settings, self._topics, self._memory = settings, topics, memory

    def check(self) -> None:
        Ollama(self._connection(0)).check()

    def predict(self, training: Training, texts: list[str], categories: Sequence[str], seed: int) -> Result:
        (name,) = categories
        topic, preparing = self._topic(name, training, seed)
        answers, seconds = self._ask(topic, texts, seed)
        return {
            "predicted": {name: [answer.present for answer in answers]},
            "failures": Counter(answer.failure for answer in answers if answer.failure),
            "examples": len(topic.get("examples", ())),
            "seconds": preparing + seconds,
        }

    def add_to(self, nlp: Language, training: Training, seed: int) -> None:
        topics = {name: self._topic(name, training, seed)[0] for name in self._topics}
        nlp.add_pipe("rxvigil_llm", config=self._connection(seed).model_dump()).set_rules(topics)  # type: ignore[attr-defined]

    def _topic(self, name: str, training: Training, seed: int) -> tuple[Topic, float]:
        """The category's prompt, and the seconds that went into it. It is never shown the test fold."""
        topic = self._topics[name]
        if not isinstance(self._settings, ErrorAnalysis):
            return topic, 0.0
        answers, seconds = self._ask(topic, [sentence.text for sentence in training.whole], seed)
        errors = [
            (sentence.text, name in sentence.labels)
            for sentence, answer in zip(training.whole, answers, strict=True)
            if not answer.failure and answer.present != (name in sentence.labels)
        ]
        return {**topic, "examples": choose_examples(topic, errors, self._settings.examples, seed)}, seconds

    def _ask(self, topic: Topic, texts: list[str], seed: int) -> tuple[list[Answer], float]:
        client, prompt = Ollama(self._connection(seed)), instructions(topic)
        known = {} if topic.get("examples") else self._memory.setdefault((client.settings, prompt), {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            client.check()
        for text in new:
            start = time.perf_counter()
            answer = client.ask(prompt, quoted(text))
            known[text] = answer, time.perf_counter() - start
        return [known[text][0] for text in texts], sum(known[text][1] for text in set(texts))

    def _connection(self, seed: int) -> Connection:
        values = self._settings.model_dump(include=set(Connection.model_fields))
        return Connection.model_validate(values | {"seed": self._settings.seed + seed})
