"""Drug names and the ingredients that they stand for."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rxvigil.terminology.names import DATA, name_key
from rxvigil.terminology.sounds import NATIVE, consonant_sounds, have_like_vowels
from rxvigil.thai import THAI_RUN

LAB, WORD, ORDER = "lab", "word", "order"
TABLES = (
    "thai_names",
    "thai_brands",
    "thai_essential",
    "classes",
    "regimens",
    "brands",
    "short_names",
    "generics",
)  # a later table wins

SALTS = frozenset(
    """acetate acetonide besylate bisulfate bisulphate bitartrate bromide calcium carbonate chloride
    citrate cypionate decanoate dihydrochloride dipropionate disodium disoproxil enanthate estolate
    ethylsuccinate fumarate furoate gluconate hbr hcl hyclate hydrobromide hydrochloride lactate
    magnesium maleate malate medoxomil mesylate mofetil monohydrate napsylate nitrate oxalate palmitate
    pamoate phosphate potassium propionate sodium succinate sulfate sulphate tartrate tosylate
    tromethamine valerate besilate mesilate trihydrate hemihydrate stearate enantate isetionate isethionate
    methylsulfate axetil proxetil cilexetil alafenamide""".split()  # noqa: SIM905
)
# Suffixes for a release form or a device. They leave the ingredients as they are.
SUFFIXES = frozenset(
    """xl xr er sr cr la cd ds odt hfa dr ir ec es xt sa mr ls aq tr diskus ellipta respimat handihaler inhub flexhaler
    turbuhaler twisthaler flexpen flextouch solostar kwikpen solutab sensimist sequels zydis consta depot dosepak
    dosepack forte tts
    chrono retard evohaler accuhaler easyhaler rapihaler breezhaler penfill ocas oros zok""".split()  # noqa: SIM905
)
# Suffixes that add an ingredient. A name with one resolves only if it is listed whole.
ADDITIONS = frozenset({"d", "dm", "pm", "hct", "hc", "cf"})
# What a formulary adds to a name.
ASIDE = re.compile(
    r" \( [^()]* \)| as \w+$| base$| [ก-๎].*"
    r"| , (?:human|rabbit|horse|intravenous|inactivated|live attenuated)"
)
# Names that are other products in Thailand.
IN_THAILAND = {
    "norgesic": ("acetaminophen", "orphenadrine"),
    "pred": ("prednisolone",),
    "actifed": ("triprolidine", "pseudoephedrine"),
    "neurobion": ("thiamine", "pyridoxine", "cyanocobalamin"),
}
JOINED = re.compile(r" (?:/|\+|&|with|and|w /) ")
SOUND_ALIKE = str.maketrans("kzx", "css")
SHORTEST_MISSPELLING = 6
LONG_NAME = 9
SHORTEST_CLIPPING = 4
FEWEST_SOUNDS = 5


class Term(NamedTuple):
    """`caution` is LAB for a name that is also an analyte, WORD for one that is also something else, and ORDER for one
    that is a drug only in an order or before a dose."""

    name: str
    ingredients: Sequence[str]
    caution: str = ""
    regimen: bool = False


@cache
def builtin_drugs() -> tuple[Term, ...]:
    terms = []
    for table in TABLES:
        for row in (DATA / f"{table}.tsv").read_text("utf-8").splitlines()[1:]:
            name, ingredients, caution = row.split("\t")
            terms.append(Term(name, ingredients.split(" + ") if ingredients else [], caution, table == "regimens"))
    return tuple(terms)


@cache
def thai_names() -> re.Pattern[str]:
    """Matches the built-in names in Thai script, as one group."""
    names = sorted(
        (t.name for t in builtin_drugs() if t.ingredients and THAI_RUN.fullmatch(t.name)), key=len, reverse=True
    )
    return re.compile(f"({'|'.join(names)})(?![ะ-ฺๅ็-๎])")


@cache
def _by_sound() -> dict[str, list[Term]]:
    terms: dict[str, list[Term]] = {}
    for term in builtin_drugs():
        if not term.caution and (THAI_RUN.match(term.name) or [term.name] == list(term.ingredients)):
            terms.setdefault(consonant_sounds(term.name), []).append(term)
    return terms


def transliterated(name: str) -> Sequence[str]:
    """The ingredients of the one drug whose generic name sounds like this Thai spelling."""
    sounds = consonant_sounds(name)
    if len(sounds) < FEWEST_SOUNDS or NATIVE.search(name):
        return ()
    drugs = {tuple(term.ingredients) for term in _by_sound().get(sounds, []) if have_like_vowels(name, term.name)}
    return drugs.pop() if len(drugs) == 1 else ()


def _sound(name: str) -> str:
    """A spelling without the choices that cannot be heard: gentamycin and gentamicin are one."""
    return re.sub(r"(.)\1+", r"\1", name.replace("ph", "f").replace("y", "i"))


def _consonants(name: str) -> str:
    return _sound(re.sub("[aeiouh ]", "", _sound(name)).translate(SOUND_ALIKE))


class DrugLexicon:
    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = {name_key(term.name): term for term in terms}
        self.products = {frozenset(term.ingredients) for term in self.terms.values() if not term.regimen}

    @cached_property
    def _spellings(self) -> list[str]:
        return [
            key for key, term in self.terms.items() if len(key) >= SHORTEST_MISSPELLING - 2 and term.caution != ORDER
        ]

    @cached_property
    def _generics(self) -> list[str]:
        return sorted(key for key, term in self.terms.items() if term.ingredients and key.isascii())

    def _clipped(self, key: str) -> Sequence[str] | None:
        """The ingredients of the one drug whose names begin with this: `rosuvas`."""
        start, _, rest = key.partition(" ")
        if len(start) < SHORTEST_CLIPPING:
            return None
        names = self._generics[bisect_left(self._generics, start) : bisect_left(self._generics, start + "\uffff")]
        drugs = {tuple(self.terms[name].ingredients) for name in names if name.partition(" ")[2] == rest}
        return drugs.pop() if len(drugs) == 1 else None

    def listed(self, key: str) -> Sequence[str] | None:
        """The ingredients of a name that is listed, with or without its salt, suffix or strength."""
        words = key.split()
        while words:
            for spelling in (" ".join(words), "".join(words), " ".join(words).removesuffix("s")):
                if spelling in self.terms:
                    return self.terms[spelling].ingredients
            last = words.pop()
            if not (last in SALTS or last in SUFFIXES or (last.isdigit() and len("".join(words[-1:])) > 1)):
                break
        return None

    def _misspelt(self, key: str) -> Sequence[str] | None:
        """The ingredients of the one drug that a name is near to. Any rival within one more edit forbids it."""
        key = " ".join(word for i, word in enumerate(key.split()) if not i or word not in SUFFIXES)
        if len(key) < SHORTEST_MISSPELLING or key.split()[-1] in ADDITIONS:
            return None
        allowed = 2 if len(key) >= LONG_NAME else 1
        near = process.extract(key, self._spellings, scorer=OSA.distance, score_cutoff=allowed + 1, limit=None)
        if not near or near[0][1] > allowed:
            return None
        near = [match for match in near if _sound(match[0]) == _sound(key)] or near
        best, distance, _ = near[0]
        rivals = {tuple(self.terms[name].ingredients) for name, edits, _ in near if edits <= distance + 1}
        # Prefixes (es-, ar-, dex-) and letters or numbers that stand alone (vitamin B2) tell drugs apart.
        marks = [[word for word in name.split() if len(word) < 3] for name in (key, best)]
        sound = key[0] == best[0] and marks[0] == marks[1] and not key.endswith(best)
        sound &= not self.terms[best].caution and (distance == 1 or _consonants(key) == _consonants(best))
        return self.terms[best].ingredients if len(rivals) == 1 and sound else None

    def ingredients(self, name: str, *, order: bool = False) -> list[str]:
        """Empty for a class, and for a name of which any part is unknown or in doubt. An `order` may clip a name."""
        key = name_key(name)
        if order and key in IN_THAILAND and self.terms.get(key) in builtin_drugs():
            return list(IN_THAILAND[key])
        found = self.listed(key)
        if found is not None:
            return list(found)
        if THAI_RUN.match(name):
            return list(transliterated(name))
        parts = JOINED.split(ASIDE.sub("", key))
        if len(parts) == 1 and all(word in self.terms for word in key.split()):
            parts = key.split()
        resolved = [self.listed(part) or (order and self._clipped(part)) or self._misspelt(part) for part in parts]
        return list(dict.fromkeys(name for part in resolved for name in part or ())) if all(resolved) else []
