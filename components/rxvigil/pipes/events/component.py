"""`rxvigil_events`: decides which of the reader's drug-to-finding links are adverse events."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from rxvigil.pipes.events.wordings import KINDS, Cue, Wordings
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.record import DRUG, FINDING, NOT_THE_PATIENTS
from rxvigil.terminology.effects import known_effect
from rxvigil.terminology.thai_findings import in_english

# Until weights are fitted, the reader's log-odds stand, and a wording moves them.
UNFITTED = {"link": 1.0, "causes": 3.0, "treats": -3.0}
NO_OPINION = 0.5


class Candidate(NamedTuple):
    drug: Span
    finding: Span
    names: tuple[str, ...]
    cue: Cue | None
    evidence: dict[str, float]


def _log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-3) / max(1 - probability, 1e-3))


class EventFinder(RulePipe):
    def __init__(self, *, threshold: float, weights: Mapping[str, float] | None = None) -> None:
        """An event's score is the logistic function of its evidence, weighted."""
        self.threshold, self.weights = threshold, dict(weights or UNFITTED)
        self.set_rules(builtin_rules("events"))

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._rules, self._wordings = rules, Wordings(rules)

    def candidates(self, doc: Doc) -> Iterator[Candidate]:
        """Each link to a finding that the patient has, with the evidence for and against it."""
        mentions = {span.start: span for span in doc.ents if span.label_ in (DRUG, FINDING)}
        if len({span.label for span in mentions.values()}) < 2 or (read := doc._.links) is None:
            return
        # A later component may have removed or changed an entity.
        links = [link for link in read if link[0] in mentions and link[1] in mentions]
        cues = dict(self._wordings(doc, list(mentions.values())))
        # A finding with no scores was marked after the reader ran, so only a wording can link it.
        known = {(drug, finding) for drug, finding, _ in links}
        links += [
            [*pair, NO_OPINION]
            for pair, cue in cues.items()
            if cue.kind == "causes" and pair not in known and not mentions[pair[1]]._.scores
        ]
        names = {
            at: tuple(mentions[at]._.ingredients or [mentions[at].text.lower()]) for at in {d for d, _, _ in links}
        }
        suspects = defaultdict(list)
        for drug, finding, probability in links:
            suspects[finding].append((drug, probability))
        for at, drugs in suspects.items():
            finding = mentions[at]
            if finding._.grade == 0 or any(finding._.get(f"is_{flag}") for flag in NOT_THE_PATIENTS):
                continue
            scores, text = finding._.scores or {}, in_english(finding.text)
            for drug, probability in drugs:
                cue = cues.get((drug, at))
                rival = max((other for rival, other in drugs if names[rival] != names[drug]), default=0)
                evidence = {
                    "bias": 1.0,
                    "link": _log_odds(probability),
                    "likelier_drug": max(rival - probability, 0),
                    "not_given": float(mentions[drug]._.status in ("planned", "not_taken")),
                    "mention": _log_odds(scores.get("mention", 1)),
                    **{kind: float(bool(cue and cue.kind == kind)) for kind in KINDS},
                    **known_effect(names[drug], text),
                }
                yield Candidate(mentions[drug], finding, names[drug], cue, evidence)

    def probability(self, candidate: Candidate) -> float:
        log_odds = sum(weight * candidate.evidence[name] for name, weight in self.weights.items())
        return round((1 + math.tanh(log_odds / 2)) / 2, 3)

    def __call__(self, doc: Doc) -> Doc:
        best: dict[tuple[Any, int], dict[str, Any]] = {}
        for candidate in self.candidates(doc):
            drug, finding, names, cue, _ = candidate
            # One event for a finding and a drug, however often the drug is named.
            key, score = (names, finding.start), self.probability(candidate)
            if score >= self.threshold and (key not in best or score > best[key]["score"]):
                place = [cue.start, cue.end] if cue and cue.kind == "causes" else None
                best[key] = {"drug": drug.start, "finding": finding.start, "score": score, "cue": place}
        doc._.events = sorted(best.values(), key=lambda event: (event["drug"], event["finding"]))
        return doc
