"""`rxvigil_terms`: marks listed names of drugs and findings in `doc.spans["terms"]`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.pipes.doctext import note_text, sentence_bounds, words
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.record import DRUG, FINDING
from rxvigil.terminology import drugs
from rxvigil.terminology.drugs import DrugLexicon, Term, builtin_drugs
from rxvigil.terminology.names import builtin_findings, name_key, word_key
from rxvigil.terminology.site_terms import read_terms
from rxvigil.terminology.thai_findings import spelling, thai_findings
from rxvigil.thai import THAI, THAI_RUN

TERMS = "terms"
# Names that are drugs only in a drug's context: potassium; ASA.
ANALYTE, AMBIGUOUS = "ANALYTE", "AMBIGUOUS"
LABELS = {"": DRUG, drugs.LAB: ANALYTE, drugs.WORD: AMBIGUOUS, drugs.ORDER: AMBIGUOUS}
# After a name that ends in a number, these show that the number is dosing: `Tylenol 3 times a day`.
MEASURE = re.compile(r"times|x|m?g|mcg|grams?|ml|units?|tabs?|tablets?|pills|days?|weeks?|hours?|to|/")
# An anion belongs to the name before it. A metal may as well be the next drug or analyte of a list.
METALS = {"calcium", "magnesium", "potassium"}
DOSED = re.compile(r"(?:\( )?\d[\d.]* (?:mc?g|ml|units?|u|tabs?)\b(?! /)", re.IGNORECASE)
CYCLE_DAYS = re.compile(r"[Dd]\d[-–,][Dd]\d")  # `D1-D3` names no vitamin
MOST_SUFFIXES = 3
# In `ยาแก้ไอ`, a cough medicine, the symptom is part of a drug's name.
REMEDY = re.compile("ยา(?:น้ำ|เม็ด|อม|ทา|พ่น|ฉีด)?(?:แก้|ลด|กัน|ระงับ|บรรเทา|ต้าน|ขับ)(?:อาการ)?$")
REMEDY_REACH = 20
# `หลัง` is the back, but before one of these it means after: `ปวดหลังกินยา`.
AFTERWARDS = re.compile("หลัง(?:จาก)?(?:ที่|การ)?(?:กิน|ทาน|รับประทาน|ฉีด|ได้|ให้|ใช้|เริ่ม|หยุด|อาหาร|มื้อ)")
# `ไอ` also spells the letter I, and begins many foreign words. It is a cough only before a break or one of these.
NO_COUGH = re.compile(
    rf"ไอ(?! ?(?:[^{THAI} ]|$)| [{THAI}]|มา|บ่อย|หนัก|เยอะ|เล็ก|น้อย|ตลอด|ไม่|และ|หรือ|กับ|ร่วม|จึง|เลย|แต่|แล้ว|หลัง|จาก|เพราะ"
    "|เนื่อง|ตอน|เวลา|กลาง|ช่วง|ตั้งแต่|ดี|ลด|หาย|เพิ่ม|ขึ้น|อยู่|ให้|จน|ทุก|วัน|ที่|มี|เจ็บ|จาม|หอบ|เหนื่อย|น้ำมูก|เสมหะ|ไข้|ได้|ๆ)"
)


class NameMatcher:
    """Finds the longest listed name at each token."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self._beginnings = self._keys | {key[: gap.start()] for key in self._keys for gap in re.finditer(" ", key)}

    def __call__(self, keys: Sequence[str], stops: set[int]) -> Iterator[tuple[int, int, str]]:
        position = 0
        for start in [i for i, key in enumerate(keys) if key in self._beginnings]:
            if start < position:
                continue
            found, key, end = None, keys[start], start + 1
            while key in self._beginnings:
                numbered = key[-1].isdigit() and " " in key and end > start + 1
                if key in self._keys and not (found and numbered and MEASURE.fullmatch("".join(keys[end : end + 1]))):
                    found = start, end, key
                for _ in range(2):  # a hyphen, a full stop or a wrapped line
                    end += end < len(keys) and not keys[end] and end not in stops
                if end >= len(keys) or end in stops:
                    break
                key, end = f"{key} {keys[end]}", end + 1
            if found:
                position = found[1]
                yield found


@lru_cache(maxsize=20_000)
def _letters(word: str) -> str:
    """A key that matches however a Thai name was divided. Unlike a drug's, it keeps tones: `ไข่` is no fever."""
    return " ".join(spelling(word)) if THAI_RUN.match(word) else "|"


class TermFinder(RulePipe):
    def __init__(self) -> None:
        self.set_rules({"drugs": builtin_drugs(), "findings": [*builtin_findings(), *thai_findings()]})

    def get_rules(self) -> dict[str, Any]:
        return {"drugs": [list(term) for term in self.lexicon.terms.values()], "findings": self._findings}

    def set_rules(self, rules: dict[str, Any]) -> None:
        self.lexicon = DrugLexicon(Term(*row) for row in rules["drugs"])
        self._findings = list(rules["findings"])
        self._match_drugs = NameMatcher(self.lexicon.terms)
        self._match_thai_findings = NameMatcher(map(_letters, filter(THAI_RUN.match, self._findings)))
        keys = [name_key(name) for name in self._findings if not THAI_RUN.match(name)]
        plurals = [f"{key}s" for key in keys if len(key) > 2]
        singulars = [key.removesuffix("s") for key in keys if " " in key]  # a lone word may change its meaning
        self._match_findings = NameMatcher([*keys, *plurals, *singulars])

    def add_terms(self, path: str | Path) -> None:
        """Add drug names from a two-column table or an RxNorm release. A table's names replace built-in ones."""
        terms = [*self.lexicon.terms.values(), *read_terms(Path(path), self.lexicon)]
        self.set_rules({"drugs": terms, "findings": self._findings})

    def _with_suffixes(self, tokens: Sequence[str], keys: Sequence[str], end: int, stops: set[int]) -> int:
        """Where a name ends once its salt and its brand suffixes are taken in."""
        for _ in range(MOST_SUFFIXES):
            at = end + (end < len(tokens) and tokens[end] == "-")
            if at >= len(tokens) or at in stops or end in stops:
                return end
            key, after = keys[at], "".join(tokens[at + 1 : at + 2])
            salt = key in drugs.SALTS and (key not in METALS or after[:1].isdigit())
            capital = tokens[at][0].isupper() and after not in ("/", ":") and tokens[at] not in ("Dr", "Mr")
            suffix = key in drugs.SUFFIXES and (capital or key not in ("dr", "mr"))
            suffix &= tokens[at + 2 : at + 3] != ["%"] or key != "dr"  # `DR 20%` is a dose reduction
            if not (salt or suffix or (key in drugs.ADDITIONS and capital and not after[:1].isdigit())):
                return end
            end = at + 1
        return end

    def _drugs(
        self, tokens: Sequence[str], keys: Sequence[str], stops: set[int], in_order: bytearray
    ) -> list[tuple[int, int, str]]:
        found: list[tuple[int, int, str]] = []
        ingredients: frozenset[str] = frozenset()
        for start, end, key in self._match_drugs(keys, stops):
            term = self.lexicon.terms[key]
            if found and start < found[-1][1]:
                continue
            if term.caution == drugs.ORDER and not in_order[start] and not DOSED.match(" ".join(tokens[end : end + 4])):
                continue
            if term.caution and start > 1 and CYCLE_DAYS.fullmatch("".join(tokens[start - 2 : end])):
                continue
            label = LABELS[term.caution]
            longer = end if label == AMBIGUOUS else self._with_suffixes(tokens, keys, end, stops)
            joint = tokens[start - 1].lower() if found and found[-1][1] == start - 1 else None
            together = ingredients | frozenset(term.ingredients)
            is_product = len(ingredients) and len(term.ingredients) and together in self.lexicon.products
            if (
                joint in ("/", "-", "+", "with")
                and is_product
                and together != ingredients
                and "epinephrine" not in together
            ):
                start, label, ingredients = found.pop()[0], DRUG, together  # lisinopril/hydrochlorothiazide
            else:
                ingredients = frozenset(term.ingredients)
            found.append((start, longer, label))
        return found

    def _thai_findings(self, doc: Doc, keys: Sequence[str], stops: set[int]) -> Iterator[tuple[int, int, str]]:
        """`keys` has a bar for each token of a drug's name."""
        text = note_text(doc)
        letters = [key if key == "|" else _letters(word) for word, key in zip(words(doc), keys, strict=True)]
        for found in AFTERWARDS.finditer(text):
            if word := doc.char_span(found.start(), found.start() + 1, alignment_mode="expand"):
                letters[word.start] = "|"
        for start, end, key in self._match_thai_findings(letters, stops):
            name, at = spelling(key), doc[start].idx
            is_remedy = REMEDY.search(text, max(at - REMEDY_REACH, 0), at)
            if thai_findings().get(name) != "" and not is_remedy and not (name == "ไอ" and NO_COUGH.match(text, at)):
                yield start, end, FINDING

    def __call__(self, doc: Doc) -> Doc:
        tokens, stops = words(doc), set(sentence_bounds(doc))
        keys = list(map(word_key, tokens))
        found = self._drugs(tokens, keys, stops, order_tokens(doc))
        for start, end, label in found:
            if label == DRUG:  # `heparin-induced thrombocytopenia` is a drug and a finding
                keys[start:end] = ["|"] * (end - start)
        found += [(start, end, FINDING) for start, end, _ in self._match_findings(keys, stops)]
        if THAI_RUN.search(note_text(doc)):
            found += self._thai_findings(doc, keys, stops)
        doc.spans[TERMS] = [Span(doc, start, end, label) for start, end, label in sorted(found)]
        return doc
