"""The drugs of Thai orders. A listed name counts as it is; a doubtful or unlisted one needs dosing or a cue."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from rxvigil.dosing.compose import DOSING
from rxvigil.dosing.lexer import Atom, Lexer
from rxvigil.dosing.order_phrases import to_order_phrases
from rxvigil.pipes.doctext import note_text, sentence_bounds
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.reader.signs import ENDS_IN_STEM
from rxvigil.pipes.terms import ANALYTE
from rxvigil.record import DRUG, FINDING
from rxvigil.terminology.drugs import SALTS, transliterated
from rxvigil.thai import THAI, THAI_RUN

REACH = 48
MOST_SYLLABLES = 10
LEADS_TO_DRUG = re.compile(
    r"(?:(?<!ภูมิ)แพ้|หยุด|งด|เริ่ม|ปฏิเสธ|กิน|ทาน|ฉีด|ยา|ยาเดิม"
    r"|\b(?:off|hold|start|stop|resume|add|cont(?:inue)?))[ :]{0,3}(?:กลุ่ม ?)?$",
    re.I,
)
GIVEN = re.compile(r"(?:ให้|ได้|ได้รับ|ใช้|เพิ่ม|ลด|ปรับ|เป็น|แทน|\bon) ?$", re.IGNORECASE)
NAMED_AS_DRUG = re.compile(r"(?:แพ้|หยุด|งด|เริ่ม|กิน|ทาน|ให้|ได้|ใช้|เพิ่ม|ลด)ยา[ :]{0,3}$")
LISTED = re.compile(r"(?:[ ,/+&]|และ|กับ|and){1,5}")
TESTED = re.compile(
    r" ?(?:level|conc|trough)|(?:[ :=]|ได้){0,4}\d[\d.]* ?(?:[mnu]c?g|meq|mmol) ?/ ?[dm]?l(?! ?\d)", re.I
)
MEASURING = re.compile(r"(?:ระดับ|ตรวจ|เจาะ|ค่า)(?:ยา)? ?$")
LATIN_NAME = re.compile(
    rf"""(?<![a-z])(?:[a-z]-)?[a-z]{{2,}}+(?:-[a-z]++|-\d\d?(?=\ ))*+
    (?:\ (?:plus|duo|forte|\w*nitrate|{"|".join(sorted(SALTS))})(?![a-z]))?""",
    re.VERBOSE | re.IGNORECASE,
)
# One of these before a name in Thai script makes another drug of it: es-, des-, levo-.
PREFIX = re.compile("(?:เอส|เดส|เด็?กซ์?|[ลเ]{1,2}ี?โว|เม[ทธ]ิล|ไฮดรอกซี|นอร์|วาล|ฟอส)$")
BEFORE_AMOUNT = re.compile(
    rf"(?<![{THAI}])[{THAI}]{{5,}}+(?= ?\(?\d[\d.,/]* ?(?:\)|m[cg]|มก|มิลลิกรัม|ไมโครกรัม|%)(?!\.? ?(?:/ ?(?:dl|ดล)|%)))"
)
# Orders for other things than drugs take the same shorthand.
NOT_A_DRUG = re.compile(
    r"""wound|mass|size|ulcer|lesion|node|gauze|swab|pupils?|diet|bd|pt|ot|exercise|rehab|physio|suction|record|vs|lab|cbc
    |home|meds?|medications?|hm|rx|plan|order|total|day|dose|new|old|and|for|with|then|not|dx|pe|hx|no|bed|ward|room|urine
    |o2|cannula|mask|prc|lprc|ffp|plt|hct|hb|wbc|cr|bun|egfr|fbs|ldl|inr|blenderi[sz]ed|milk|capd|gargle|sitz|bath|compress
    |chest|spirometry|therapy|physical|nurse|session|sessions|fraction|fractions|vital|signs|stent|tube|cath|pack|packing""",
    re.VERBOSE | re.IGNORECASE,
)
OBSTETRIC = re.compile(r"para ?\d-\d-\d-\d", re.IGNORECASE)
STRENGTH = re.compile(r" ?(?:\(\d[\d./]*\)|\(?\d+ ?mg)")
DILUTED = re.compile(r"(?:\+|\bin|ใน|ผสม) ?(?:[\d.]+ ?% ?)?$")
SHORTHAND = {"when", "route", "glue", "unit", "schedule"}
PASSED = {"glue", "modifier", "open", "close", "colon", "comma", "dash", "each_time", "mixed", "to", "from", "change"}
SCHEDULES = {"rate", "timing", "prn", "per_period", "daily_or_eye", "count", "days"}
ROUTES = {"route", "usual_route", "site"}


def _dosing_after(lexer: Lexer, text: str, start: int, end: int) -> list[Atom]:
    """The dosing phrases that follow a place at once."""
    dosing = []
    for phrase in to_order_phrases(lexer(text, start, min(end, start + REACH), order=True)):
        if phrase.kind in DOSING:
            dosing.append(phrase)
        elif phrase.kind not in PASSED or (not dosing and phrase.kind == "comma"):
            break
    return dosing


def _is_dosed(dosing: Sequence[Atom]) -> bool:
    """Enough to show that a doubtful name is a drug here: `K 3.0` is a result, `KCl 15 ml` is not."""
    kinds = {phrase.kind for phrase in dosing}
    return bool(kinds & {"dose_times", "day_pattern", "amount", "form", "previous", *SCHEDULES, *ROUTES})


def _is_prescribed(dosing: Sequence[Atom]) -> bool:
    """Enough to show that an unknown word is a drug: how much or in what form, and when or how."""
    kinds = {phrase.kind for phrase in dosing}
    if dosing and dosing[0].kind in SCHEDULES:
        return False
    signs = [kinds & {"amount", "bare", "form", "counted"}, kinds & SCHEDULES, kinds & ROUTES]
    is_bare = not kinds & {"amount", "form", "counted", *ROUTES}
    return bool(kinds & {"dose_times", "day_pattern"}) or (sum(map(bool, signs)) > 1 and not is_bare)


def _listed(text: str, terms: Sequence[Span], lexer: Lexer, end: int) -> Iterator[tuple[int, int]]:
    last: Span | None = None
    for term, following in zip(terms, [*terms[1:], None], strict=False):
        start, stop = term.start_char, term.end_char
        earliest = max(start - REACH, 0)
        if TESTED.match(text, stop) or MEASURING.search(text, earliest, start):
            continue
        if last and DILUTED.search(text, earliest, start) and lexer(text, start, stop, order=True)[0].kind == "diluent":
            continue
        if term.label_ != DRUG:
            if OBSTETRIC.match(text, start):
                continue
            if last and text.startswith("ยา", start) and not LEADS_TO_DRUG.search(text, earliest, start):
                continue  # a label's `ยาแก้ปวด` describes the drug before it
            if last and lexer(text, start, stop, order=True)[0].kind in SHORTHAND and not STRENGTH.match(text, stop):
                continue  # `ac` is no regimen, nor `inh` isoniazid
            dosing = _dosing_after(lexer, text, stop, following.start_char if following else end)
            bracketed = term.label_ != ANALYTE and bool(dosing) and text[stop : dosing[0].start].strip() == "("
            describes_next = following is not None and not text[stop : following.start_char].strip()
            is_code = term.label_ != ANALYTE and term.text.isascii()
            cued = LEADS_TO_DRUG.search(text, earliest, start) or (is_code and GIVEN.search(text, earliest, start))
            in_list = is_code and last is not None and LISTED.fullmatch(text, last.end_char, start) and not dosing
            if not (_is_dosed(dosing) or bracketed or ((cued or in_list) and not describes_next)):
                continue
        last = term
        prefix = THAI_RUN.match(text, start) and PREFIX.search(text, earliest, start)
        yield prefix.start() if prefix else start, stop


def _unlisted(text: str, start: int, end: int, lexer: Lexer, *, after_name: bool) -> Iterator[tuple[int, int]]:
    """The unknown names in a stretch between listed ones."""
    for match in LATIN_NAME.finditer(text, start, end):
        first, last = match.span()
        atoms = lexer(text, first, last, order=True)
        is_word = any(atom.kind == "word" and atom.end - atom.start > 2 for atom in atoms)
        if not is_word or NOT_A_DRUG.fullmatch(match[0]):
            continue
        gap = text[start:first]
        if after_name and len(gap) < REACH and not re.search(r"[\d,;+]|และ|เป็น|เริ่ม|ให้|เพิ่ม", gap):
            continue  # it only describes the drug before it, whose dose it must not take
        dosing = _dosing_after(lexer, text, last, end)
        if after_name and dosing and dosing[0].kind in ROUTES | {"form"} and not re.search(r"[,;+]\s*$", gap):
            continue
        if (
            _is_prescribed(dosing)
            or ENDS_IN_STEM.search(match[0])
            or NAMED_AS_DRUG.search(text, max(first - REACH, 0), first)
        ):
            yield first, last
            start, after_name = last, True


def _transliterated(text: str, start: int, end: int, lexer: Lexer) -> Iterator[tuple[int, int]]:
    """Names in Thai script, before an amount, that no list spells that way but that sound like a listed one."""
    for match in BEFORE_AMOUNT.finditer(text, start, end):
        atoms = lexer(text, *match.span(), order=True)[-MOST_SYLLABLES:]
        ends = [
            atom.end
            for i, atom in enumerate(atoms)
            if all(a.kind in ("glue", "form", "counted") for a in atoms[i + 1 :])
        ]
        starts = [atom.start for i, atom in enumerate(atoms) if not i or atoms[i - 1].kind != "word"]
        names = ((a, b) for a in starts for b in ends if a < b and transliterated(text[a:b]))
        if name := max(names, key=lambda name: name[0], default=None):
            yield name


def ordered_drugs(doc: Doc, terms: Sequence[Span], lexer: Lexer) -> Iterator[tuple[int, int]]:
    """The token range of each drug in the Doc's orders."""
    text, in_order = note_text(doc), order_tokens(doc)
    offsets, firsts = [*doc.to_array(IDX).tolist(), len(text)], [term.start for term in terms]
    for first, last in pairwise(sentence_bounds(doc)):
        if not in_order[first]:
            continue
        own = terms[bisect_left(firsts, first) : bisect_left(firsts, last)]
        own = [term for term in own if term.label_ != FINDING or not THAI_RUN.match(text, term.start_char)]
        judged = {at for term in own for at in (term.start_char, term.end_char)}
        names = list(_listed(text, [term for term in own if term.label_ != FINDING], lexer, offsets[last]))
        edges = [offsets[first], *(edge for name in names for edge in name), offsets[last]]
        for i, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
            names += (n for n in _unlisted(text, start, end, lexer, after_name=i > 0) if not judged.intersection(n))
            if THAI_RUN.search(text, start, end):
                names += _transliterated(text, start, end, lexer)
        for start, end in names:
            yield bisect_right(offsets, start) - 1, bisect_left(offsets, end)
