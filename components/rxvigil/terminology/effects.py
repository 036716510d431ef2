"""How often the project's corpus blames a drug for a finding, and how often it only names the two together.

Findings are counted by the stems of their words, so that `leg cramping` learns from `cramps in both legs`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).parent / "data" / "effects.tsv"
ANY_DRUG = "*"
STEM = re.compile(r"\b(?!(?:the|her|his|and|was|with|has|had|for)\b)([a-z]{3,6})[a-z]*")
FEWEST_MENTIONS = 2


class Tally(NamedTuple):
    blamed: int = 0
    beside: int = 0


def stems(finding: str) -> set[str]:
    return set(STEM.findall(finding.lower()))


def write_table(pairs: Iterable[tuple[str, str, bool]], path: Path = TABLE) -> None:
    """Each pair is a drug (or `ANY_DRUG`), a finding, and whether the one was blamed for the other."""
    counts: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for drug, finding, blamed in pairs:
        for stem in stems(finding):
            counts[drug][stem][not blamed] += 1
    with path.open("w", encoding="utf-8") as table:
        for drug, own in sorted(counts.items()):
            kept = [f"{stem}:{a}:{b}" for stem, (a, b) in sorted(own.items()) if a or b >= FEWEST_MENTIONS]
            if kept:
                table.write(f"{drug}\t{' '.join(kept)}\n")


@cache
def _lines() -> dict[str, str]:
    return dict(line.split("\t") for line in TABLE.read_text("utf-8").splitlines())


@cache
def _tallies(drug: str) -> Mapping[str, Tally]:
    cells = (cell.split(":") for cell in _lines()[drug].split())
    return {stem: Tally(int(blamed), int(beside)) for stem, blamed, beside in cells}


def known_effect(drugs: Iterable[str], finding: str) -> dict[str, float]:
    """What the corpus says of these ingredients with this finding, and of the finding with any drug."""
    words = sorted(stems(finding)) or [""]
    own = [_tallies(drug).get(word, Tally()) for drug in drugs if drug in _lines() for word in words] or [Tally()]
    general = [_tallies(ANY_DRUG).get(word, Tally()) for word in words]
    return {
        "pair_blamed": math.log1p(max(tally.blamed for tally in own)),
        "pair_beside": math.log1p(max(tally.beside for tally in own)),
        "finding_blamed": sum(math.log((blamed + 1) / (beside + 2)) for blamed, beside in general) / len(general),
        "finding_known": math.log1p(max(map(sum, general))),
    }
