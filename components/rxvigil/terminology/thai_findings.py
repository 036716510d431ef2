"""Symptoms and adverse effects in Thai, and their English names."""

import re
from functools import cache, lru_cache
from itertools import accumulate, groupby, pairwise

from rxvigil.terminology.names import DATA
from rxvigil.thai import LONGEST_RUN, thai_words

# The words that most often stand right before and right after a symptom.
BEFORE = ("มี", "อาการ", "โรค", "ภาวะ", "เป็น", "เกิด", "ทำให้", "รู้สึก", "แก้", "ลด", "หาย", "ไม่", "จน", "เวลา", "จาก")
AFTER = ("มาก", "ขึ้น", "หลัง", "แล้ว", "จาก", "จึง", "และ", "ลง", "ง่าย", "บ่อย", "ทั่ว", "ตอน", "อยู่", "ได้", "เล็กน้อย")


@cache
def thai_findings() -> dict[str, str]:
    """The English for each Thai name. It is empty for a look-alike that only contains one: `คนไข้` is a patient."""
    rows = (row.split("\t") for row in (DATA / "thai_findings.tsv").read_text("utf-8").splitlines()[1:])
    return {name: english for english, names in rows for name in names.split(", ")}


@cache
def _names() -> re.Pattern[str]:
    """Matches the longest name. They are grouped by their first letter, so that few are tried at any place."""
    groups = groupby(sorted(thai_findings(), reverse=True), lambda name: name[0])
    return re.compile("|".join(f"{first}(?:{'|'.join(name[1:] for name in own)})" for first, own in groups))


def _divided(run: str) -> tuple[str, ...]:
    cuts = {0, *accumulate(map(len, thai_words(run)))}
    for start, end in (name.span() for name in _names().finditer(run)):
        if (start in cuts or run.endswith(BEFORE, 0, start)) and (end in cuts or run.startswith(AFTER, end)):
            cuts |= {start, end}
    return tuple(run[start:end] for start, end in pairwise(sorted(cuts)))


_short_divided = lru_cache(maxsize=20_000)(_divided)


def words_and_findings(run: str) -> tuple[str, ...]:
    """The words of a run of Thai, with symptoms cut free of pythainlp's compounds (`มีไข้`) and chance matches."""
    return _short_divided(run) if len(run) <= LONGEST_RUN else _divided(run)


def in_english(finding: str) -> str:
    """The English name of a Thai finding. Any other text stays as it is."""
    return finding if finding.isascii() else thai_findings().get(spelling(finding)) or finding


def spelling(text: str) -> str:
    """Without spaces, and with the letters that people type in two pieces made whole."""
    return "".join(text.split()).replace("\u200b", "").replace("เเ", "แ").replace("ํา", "ำ")
