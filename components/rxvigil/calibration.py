"""Fit the weights that turn a link's evidence into the probability of an adverse event."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from rxvigil.annotations.passages import Passage
from rxvigil.pipes.events.component import UNFITTED, Candidate, EventFinder

FEWEST_OF_EACH_KIND = 50
# Too few links stand beside such a wording for a fit to weigh it, and it seldom misleads.
FIXED = {"treats": UNFITTED["treats"]}


def _is_true(candidate: Candidate, passage: Passage) -> bool:
    """Any mention of the same name counts, since the pipeline keeps one event for all of them."""
    for drug, finding in ((passage.mentions[d], passage.mentions[f]) for d, f in passage.links):
        if finding.start < candidate.finding.end_char and candidate.finding.start_char < finding.end:
            overlaps = drug.start < candidate.drug.end_char and candidate.drug.start_char < drug.end
            if overlaps or passage.text[drug.start : drug.end].lower() == candidate.drug.text.lower():
                return True
    return False


def judged_candidates(nlp: Language, passages: Iterable[Passage]) -> Iterator[tuple[Candidate, bool]]:
    events: EventFinder = nlp.get_pipe("rxvigil_events")  # type: ignore[assignment]
    for passage in (passage for passage in passages if passage.rejected is None):
        for candidate in events.candidates(nlp(passage.text)):
            yield candidate, _is_true(candidate, passage)


def fit_weights(nlp: Language, passages: Iterable[Passage]) -> dict[str, float] | None:
    """A logistic regression on passages that the reader was not trained on. None if they hold too few links."""
    from sklearn.linear_model import LogisticRegression

    judged = [(candidate.evidence, true) for candidate, true in judged_candidates(nlp, passages)]
    truth = [true for _, true in judged]
    if min(truth.count(True), truth.count(False)) < FEWEST_OF_EACH_KIND:
        return None
    names = [name for name in judged[0][0] if name not in ("bias", *FIXED)]
    fitted = LogisticRegression(max_iter=1000).fit(
        [[evidence[name] for name in names] for evidence, _ in judged], truth
    )
    weights = zip(["bias", *names], [*fitted.intercept_, *fitted.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights} | FIXED
