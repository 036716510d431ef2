"""Choose the sentences that the encoder reads: those that may name a drug, and their neighbours."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from spacy.tokens import Doc

from rxvigil.pipes.doctext import note_text, sentence_bounds, sentence_characters
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.reader.signs import DRUG_SECTIONS, STEM
from rxvigil.pipes.reader.windows import Range
from rxvigil.pipes.terms import AMBIGUOUS, ANALYTE, TERMS
from rxvigil.record import DRUG, FINDING

# Signs of a drug that no list has: dosing, words that lead up to a name, and the stems of generic names.
SIGNS = re.compile(
    r"""\d\ ?(?:m(?:c?g|eq|illigrams?|icrograms?)|units?|iu)\b(?!\ ?/\ ?d?l)
    | \b(?:[btq]\.?i\.?d|q\.?(?:d|h\.?s|\ ?\d+)|p\.?r\.?n|p\.o|tab(?:let)?s?|capsules|puffs?|ointment|cream|inhaler)\b
    | \b(?:prescri|discontinu|allergic\ to|intoleran|side[ -]effect|samples\ of|trial\ of|doses?\b|refill)
    | \b(?:(?:re)?start(?:ed)?|tak(?:es|ing)|tried|switch(?:ed)?|course\ of
        |(?:placed|put|maintained)\ (?:h[ei][rm]\ )?on)\b
      (?!\ (?:on\ )?(?:an?|the|h(?:er|is)|to|in|at|by|for|with|when|after|about|as|and|any|care|no|\w+ing)\b|[.,])
    | -induced
    | \w\w"""
    + rf"{STEM}\b",
    re.VERBOSE,
)
# A name in running text that the lexicon did not match: `on Zyntrava`, `given Corlantis`.
NAMED = re.compile(r"\b(?:on|given|continue|received|held|hold|stop|stopped|add|added|try|using) (?=[A-Z][a-z]{4})")
SHORT_WORD = re.compile("[a-z]{3,4}")
# A neighbouring sentence matters if it may hold an effect of the drug, or say what became of it.
BEARS_ON = re.compile(
    r"""\b(?:it|this|these|that|they|them|both|latter|medic|drug|dos(?:e|age|ing)|pill|treatment|therapy|stop|h[eo]ld|switch|chang
    |tolera|effect|react|toxic|fe(?:el|lt)|bec[ao]me|develop|experienc|notic|complain|report|state|s(?:ay|aid)|since|because|due
    |caus|improv|wors|better|resol|help|rose|ris(?:e|ing)|fell|drop|elevat|[di][en]creas|low|high|level|count|continu|option|plan
    |un(?:able|stead)|cannot|could|trouble|problem|difficult|lost|gain|sick|ill\b|grade|g[1-5]\b)""",
    re.VERBOSE,
)
# In a Thai order, a finding with none of these is what the drugs are for.
BLAME = re.compile(
    r"""เนื่อง|เพราะ|จาก|หลัง(?!อาหาร)|ทำให้|เกิด|(?<!เมื่อ)(?<!เวลา)(?<!หรือ)มี|แล้ว|จึง|พ้|หยุด|งด|ลด|เปลี่ยน|ข้างเคียง|สงสัย
    | ตั้งแต่|ขณะ|สาเหตุ|สัมพันธ์|พึงประสงค์|ไม่ไหว|เลิก|>|→
    | \b(?:due|from|after|since|induc|caus|relat|develop|off|h[eo]ld|stop|d/c|discont|reduc|decreas|allerg|adr|side
    | toxic|intol|s/e|d/t|2/2|secondary|suspect|complic|with|gr(?:ade)?\b|g\d)""",
    re.VERBOSE | re.IGNORECASE,
)


def stretches_to_read(doc: Doc, also: Iterable[int] = ()) -> list[Range]:
    """Token ranges of whole sentences, in order. Neighbours are taken from the same section only.

    `also` has the numbers of more sentences to read.
    """
    bounds, characters = sentence_bounds(doc), sentence_characters(doc)
    offsets = characters[:-1]
    text = note_text(doc)

    def sentence(token: int) -> int:
        return bisect_right(bounds, token) - 1

    terms = [(sentence(span.start), span.label_) for span in doc.spans.get(TERMS, [])]
    named = {at for at, label in terms if label == DRUG}
    # In lower case, `tip` and `ice` are no regimens.
    doubtful = (span for span in doc.spans.get(TERMS, []) if span.label_ in (ANALYTE, AMBIGUOUS))
    chosen = {sentence(s.start) for s in doubtful if s.label_ == ANALYTE or not SHORT_WORD.fullmatch(s.text)}
    lowered = text.lower()
    lowered = lowered if len(lowered) == len(text) else text
    signs = [*SIGNS.finditer(lowered), *NAMED.finditer(text)]
    chosen.update(also)
    chosen.update(bisect_right(offsets, sign.start()) - 1 for sign in signs)
    section_starts = set()
    for section in doc.spans.get("sections", []):
        section_starts.add(sentence(section.start))
        if section.label_ in DRUG_SECTIONS:
            chosen.update(range(sentence(section.start), sentence(section.end - 1) + 1))

    chosen |= named
    neighbours = {at - 1 for at in named if at > 0 and at not in section_starts}
    neighbours |= {at + 1 for at in named if at + 1 < len(offsets) and at + 1 not in section_starts}
    with_finding = {at for at, label in terms if label == FINDING}
    chosen.update(
        at for at in neighbours - chosen if at in with_finding or BEARS_ON.search(lowered, *characters[at : at + 2])
    )
    if 1 in (in_order := order_tokens(doc)):
        # Rules read Thai orders. The encoder is wanted only where a drug in one may have caused a finding.
        found = {at for at in with_finding if not in_order[bounds[at]] or BLAME.search(text, *characters[at : at + 2])}
        found |= {at + step for at in found if not in_order[bounds[at]] for step in (-1, 1)}
        chosen = {at for at in chosen if at in found or not in_order[bounds[at]]}

    stretches: list[Range] = []
    for at in sorted(chosen):
        start = stretches.pop()[0] if at - 1 in chosen else bounds[at]
        stretches.append((start, bounds[at + 1]))
    return stretches
