"""Names compared without regard to letter case, spaces, hyphens and full stops."""

import re
from functools import lru_cache
from importlib.resources import files

from rxvigil.thai import THAI

DATA = files("rxvigil.terminology") / "data"
# Each Thai letter is a part of its own, so that a name matches however its words were divided.
PART = re.compile(rf"[{THAI}]|[^\W\d_{THAI}]+|\d+|[^\w\s.'’‐‑–®™\u200b-]")
# A foreign name has no fixed Thai spelling: tone marks, silent letters, vowel length and like consonants all vary.
SILENT = re.compile("[ก-ฮ]์|[็่้๊๋ะั]")
THAI_ALIKE = str.maketrans("ทธถฐซศษพภผคขฆีูืใณญ", "ตตตตสสสปปปกกกิุึไนย")


def name_key(name: str) -> str:
    """`5-FU`, `5FU` and `5 fu` all give `5 fu`."""
    if not name.isascii():
        name = SILENT.sub("", name.replace("เเ", "แ")).translate(THAI_ALIKE)
    return " ".join(PART.findall(name.lower()))


word_key = lru_cache(maxsize=50_000)(name_key)


def builtin_findings() -> list[str]:
    return (DATA / "findings.txt").read_text("utf-8").splitlines()
