"""How a name sounds, the same for a Latin spelling and for its Thai transliteration."""

import re

from rapidfuzz.distance import Levenshtein

# Thai spellings waver between g, j, k and ch, and between v and w. They often leave out h, and r before a consonant.
THAI_SOUNDS = {
    letter: sound
    for sound, letters in {
        "p": "ปพ", "b": "บ", "t": "ตทธ", "d": "ด", "k": "กคจช", "s": "ซส", "f": "ฟ",
        "m": "ม", "n": "น", "l": "ล", "r": "ร", "v": "ว",
    }.items()
    for letter in letters
}  # fmt: skip
# Letters that Thai words have, and spellings of foreign names do not.
NATIVE = re.compile("[ขฆงฉญฐณถผฝภศษหึืำใ]")
RESPELT = [
    (re.compile(written), sound)
    for written, sound in (
        ("ร์", ""), ("ph", "f"), ("^x", "s"), ("x", "ks"), ("c(?=[eiy])", "s"), ("qu", "kv"), ("r(?![aeiouyr])", ""),
    )
]  # fmt: skip
SOUNDS = str.maketrans(THAI_SOUNDS | dict(zip("cgjqzw", "kkkksv", strict=True)))
# Front vowels are one, and back vowels another. `อ` is a vowel unless it only carries one.
VOWELS = str.maketrans("ะาัแเไิีeyโอุูu", "aaaaiiiiiiooooo")
NO_VOWEL = re.compile("e$|อ(?=[ะ-ู])|(?<=[เแโไ])อ|(?<=เ.)อ|(?<=เ..)อ(?=ร์)|ั(?=ย)")


def _vowels(name: str) -> str:
    return re.sub("[^aio]", "", NO_VOWEL.sub("", name.lower()).translate(VOWELS))


def have_like_vowels(first: str, second: str) -> bool:
    """Whether two names open on the same vowel, and differ in at most one other."""
    one, other = _vowels(first), _vowels(second)
    return one[:1] == other[:1] and Levenshtein.distance(one, other) <= 1


def consonant_sounds(name: str) -> str:
    """`metformin` and `เมตฟอร์มิน` both give `mtfmn`."""
    name = name.lower()
    for written, sound in RESPELT:
        name = written.sub(sound, name)
    return re.sub(r"(.)\1+", r"\1", re.sub("[^pbtdksfmnlrv]", "", name.translate(SOUNDS)))
