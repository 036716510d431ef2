"""Names compared without regard to letter case, spaces, hyphens and full stops."""

import re
from functools import lru_cache
from importlib.resources import files

DATA = files("rxvigil.terminology") / "data"
PART = re.compile(r"[^\W\d_]+|\d+|[^\w\s.'’‐‑–®™-]")


def name_key(name: str) -> str:
    """`5-FU`, `5FU` and `5 fu` all give `5 fu`."""
    return " ".join(PART.findall(name.lower()))


word_key = lru_cache(maxsize=50_000)(name_key)


def builtin_findings() -> list[str]:
    return (DATA / "findings.txt").read_text("utf-8").splitlines()
