"""The consonants of a name as they sound, the same for a Latin spelling and for its Thai transliteration."""

import re

# Thai spellings waver between g, j, k and ch, and between v and w. They often leave out h, and r before a consonant.
THAI_SOUNDS = {
    letter: sound
    for sound, letters in {
        "p": "ปพผภ", "b": "บ", "t": "ตทธถฐ", "d": "ด", "k": "กขคฆจชฉ", "s": "ซสศษ", "f": "ฟฝ",
        "m": "ม", "n": "นณง", "l": "ล", "r": "ร", "v": "ว",
    }.items()
    for letter in letters
}  # fmt: skip
RESPELT = [
    (re.compile(written), sound)
    for written, sound in (
        ("ร์", ""), ("ph", "f"), ("^x", "s"), ("x", "ks"), ("c(?=[eiy])", "s"), ("qu", "kv"), ("r(?![aeiouyr])", ""),
    )
]  # fmt: skip
SOUNDS = str.maketrans(THAI_SOUNDS | dict(zip("cgjqzw", "kkkksv", strict=True)))


def consonant_sounds(name: str) -> str:
    """`metformin` and `เมตฟอร์มิน` both give `mtfmn`."""
    name = name.lower()
    for written, sound in RESPELT:
        name = written.sub(sound, name)
    return re.sub(r"(.)\1+", r"\1", re.sub("[^pbtdksfmnlrv]", "", name.translate(SOUNDS)))
