"""Settle a Doc's drugs and findings between the tagger and the lexicon."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from spacy.tokens import Doc, Span

from rxvigil.dosing.lexer import Lexer, builtin_lexer
from rxvigil.neural.network import TAGS
from rxvigil.pipes.doctext import note_text, sentence_bounds
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.reader.ordered import ordered_drugs
from rxvigil.pipes.reader.signs import DRUG_SECTIONS, is_supported
from rxvigil.pipes.terms import AMBIGUOUS, ANALYTE, TERMS
from rxvigil.record import DRUG, FINDING
from rxvigil.thai import THAI_RUN

Tags = Mapping[int, Sequence[float]]
COLUMNS = {label: (TAGS.index(f"B-{label}"), TAGS.index(f"I-{label}")) for label in (DRUG, FINDING)}

UNLISTED_DRUG = 0.8  # the tagger's mean probability, for a name that no list has
DOUBTFUL_DRUG = 0.5  # the same, for a listed name that can mean something else
SURE_DRUG = 0.95  # the same, for a listed drug with a concentration, which may be its strength
LISTED_FINDING = 0.05

NUMBER = r"\d[\d.,]*"
MEASURED_IN_BLOOD = re.compile(
    rf"""[ -]+(?:levels?|trough|peak|concentration|screen|assay|panel|antibod(?:y|ies)|deficien\w+|resistan\w+)\b
    | (?:[ :=]|is\b|was\b|of\b|at\b){{1,5}}{NUMBER}\ ?(?:[mnpuµ]?c?g|meq|[mnpuµ]mol|m?i?u)\ ?/\ ?[dm]?l\b
      (?![ ]*(?:sol|susp|inj|syr|elix|oral|iv))""",
    re.VERBOSE | re.IGNORECASE,
)
RESULT = re.compile(rf"(?:[ :=]|is|was|of){{1,4}}{NUMBER}(?=[,;) ]*(?:and\b|[,;.)\n]|$))")
# The rest of a row of tests, then their results: `Iron / ferritin / folate: 40 / 210 / 12`.
RESULTS_IN_A_ROW = re.compile(
    rf"(?: ?/ ?[\w -]{{1,20}}){{0,6}} ?[:=] ?{NUMBER}(?: ?/ ?{NUMBER}){{1,6}}[ \r]*(?:[;\n]|$)"
)
AFTER_A_COUNT = re.compile(r"\b(?:puffs?|caps?|capsules?|vials?|sprays?|ml) $|g/$", re.IGNORECASE)
TESTED = re.compile(
    r"(?:screen|(?:positive|negative) for|(?:sensitive|susceptible|resistant) to)\b[^.;]*$", re.IGNORECASE
)
TEST_REACH = 80
DOSED = re.compile(rf"[ :(-]{{0,3}}{NUMBER} ?(?:mc?g|meq|iu|units?)\b(?! ?(?:/ ?[dm]?l|%|percent))", re.IGNORECASE)


def _belief(tags: Tags, start: int, end: int, label: str) -> float | None:
    """The tagger's mean probability that these tokens have the label; None where it did not read them."""
    begin, inside = COLUMNS[label]
    read = [tags[i][begin] + tags[i][inside] for i in range(start, end) if i in tags]
    return sum(read) / len(read) if read else None


def _tagged(doc: Doc, tags: Tags) -> Iterator[tuple[int, int, str]]:
    """Decode the tags. No mention crosses a sentence or a gap in what was read."""
    stops = set(sentence_bounds(doc))
    start, end, label = 0, 0, ""
    for i, row in tags.items():
        own = ""
        if row[0] < 0.5:
            own = max(COLUMNS, key=lambda name: row[COLUMNS[name][0]] + row[COLUMNS[name][1]])
        carries_on = own and own == label and row[COLUMNS[own][1]] >= row[COLUMNS[own][0]]
        if not carries_on or i in stops or i > end + 1:
            if label:
                yield start, end, label
            start, label = i, own
        end = i + 1
    if label:
        yield start, end, label


def _trimmed(doc: Doc, start: int, end: int) -> tuple[int, int]:
    while start < end and doc[start].is_punct:
        start += 1
    while start < end and doc[end - 1].is_punct and doc[end - 1].text not in ")%":
        end -= 1
    return start, end


def _is_drug(term: Span, belief: float, text: str, *, in_results: bool) -> bool:
    dosed = bool(DOSED.match(text, term.end_char))
    if term.label_ == ANALYTE and RESULTS_IN_A_ROW.match(text, term.end_char):
        return False
    if term.text.lower() == "inh" and AFTER_A_COUNT.search(text, max(term.start_char - 10, 0), term.start_char):
        return False  # inhaled, not isoniazid
    if MEASURED_IN_BLOOD.match(text, term.end_char) or (in_results and RESULT.match(text, term.end_char)):
        return term.label_ == DRUG and belief > SURE_DRUG and not in_results
    tested = in_results or TESTED.search(text, max(term.start_char - TEST_REACH, 0), term.start_char)
    if term.label_ == DRUG and not tested:
        return True
    return belief > DOUBTFUL_DRUG or (dosed and belief > 0.01)


def _marked(doc: Doc, sections: Container[str], around: Sequence[Span] = ()) -> bytearray:
    """Marks the tokens of these sections, and those within three tokens of the spans."""
    marks = bytearray(len(doc))
    ranges = [(max(span.start - 3, 0), min(span.end + 3, len(doc))) for span in around]
    ranges += [(span.start, span.end) for span in doc.spans.get("sections", []) if span.label_ in sections]
    for start, end in ranges:
        marks[start:end] = b"\1" * (end - start)
    return marks


def _trails_a_name(doc: Doc, start: int, name_ends: Container[int]) -> bool:
    """Whether a word only describes the drug before it, whose dose it must not take: `verapamil slow-acting 80 mg`."""
    for i in range(start, max(start - 3, 0), -1):
        if i in name_ends:
            return True
        if doc[i - 1].is_stop or not (doc[i - 1].is_alpha or doc[i - 1].text == "-"):
            break
    return False


def _is_english(span: Span, text: str, lexer: Lexer) -> bool:
    """Whether a span of an order is free of Thai and of shorthand."""
    atoms = lexer(text, span.start_char, span.end_char, order=True)
    is_shorthand = any(atom.kind in ("number", "times", "route", "when", "schedule", "prn") for atom in atoms)
    return not is_shorthand and not THAI_RUN.search(text, span.start_char, span.end_char)


def choose_mentions(doc: Doc, tags: Tags, lexer: Lexer | None = None) -> list[Span]:
    """Listed drugs come first, with the lexicon's edges; then what the tagger adds; then listed findings.

    In a Thai order the tagger is out of its depth: rules choose the drugs, and it only adds findings in English words.
    """
    lexer, in_order = lexer or builtin_lexer(), order_tokens(doc)
    text, terms = note_text(doc), list(doc.spans.get(TERMS, []))
    taken = bytearray(len(doc))
    mentions: list[Span] = []

    def take(start: int, end: int, label: str) -> None:
        if start < end and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            mentions.append(Span(doc, start, end, label))

    refused = set()
    results = _marked(doc, {"labs_and_studies"})
    for start, end in ordered_drugs(doc, terms, lexer) if 1 in in_order else ():
        take(start, end, DRUG)
    for term in terms:
        if term.label_ in (DRUG, ANALYTE, AMBIGUOUS) and not in_order[term.start]:
            if _is_drug(
                term, _belief(tags, term.start, term.end, DRUG) or 0, text, in_results=bool(results[term.start])
            ):
                take(term.start, term.end, DRUG)
            else:
                refused.add((term.start, term.end))
    among_drugs = _marked(doc, DRUG_SECTIONS, mentions)
    listed_findings = bytearray(len(doc))
    for term in (term for term in terms if term.label_ == FINDING and in_order[term.start]):
        listed_findings[term.start : term.end] = b"\1" * len(term)
    listed_ends = {span.end for span in mentions}

    def is_unlisted_drug(start: int, end: int) -> bool:
        if start >= end or (start, end) in refused or (_belief(tags, start, end, DRUG) or 0) <= UNLISTED_DRUG:
            return False
        if _trails_a_name(doc, start, listed_ends):
            return False
        span = doc[start:end]
        # With no lexicon in the pipeline, as in training, the tagger is all there is.
        return TERMS not in doc.spans or is_supported(
            lexer, text, span.start_char, span.end_char, among_drugs=any(among_drugs[start:end])
        )

    for start, end, label in _tagged(doc, tags):
        while label == FINDING and start < end and taken[start]:  # `Coumadin coagulopathy`
            start += 1
        start, end = _trimmed(doc, start, end)
        if start < end and in_order[start]:
            if label == FINDING and _is_english(doc[start:end], text, lexer) and any(listed_findings[start:end]):
                take(start, end, label)
        elif label == FINDING or is_unlisted_drug(start, end):
            take(start, end, label)
    for term in (term for term in terms if term.label_ == FINDING):
        belief = _belief(tags, term.start, term.end, FINDING)
        if belief is None or belief > LISTED_FINDING or THAI_RUN.match(text, term.start_char):
            take(term.start, term.end, FINDING)
    return sorted(mentions, key=lambda span: span.start)
