"""Sentences that may belong to a toxicity category without having one of its keywords."""

import re
from bisect import bisect_right
from collections.abc import Iterator

# The beginnings of words about the heart's rhythm, pump and valves, and about skin care.
TOPIC = re.compile(
    r"""\b(?:(?:heart|pulse\b)(?!burn|[:,]|\ and|\ (?:disease|attack|ox|sounds)
        |(?:\ rate)?(?:\ is|\ of|\ was|:)?\s+\d\d\b)
    |rhythm|beats?\b(?!\ per)|p[ -]waves?|qrs|qtc?\b|pr\ interval|r-r|tele(?:metry|\b)|holter|zio|tracing|strip\b
    |(?:loop|event)\ (?:recorder|monitor)|e[ck]g|cardiover|defib|a?icd\b|shocked|pac(?:ed|ing)|ectop[yi]\b|pounding
    |(?:bi|tri)gem|pauses\b|junctional|sinus\ (?:arr|node|pause|tach|brad)|sawtooth|irregular(?:ly\b|\ (?:at|and))
    |echo(?:cardio|\b)|tte\b|tee\b|muga|[lr]v\b|ventric(?:le|ular)\ (?:is|was|sys|dia|func|dys|wall)|ejection
    |(?:[lr]v)?ef\b|(?:hypo|a)kine|systolic\ (?:func|dys|mur)|bnp|nt-pro|jv[pd]|jugular\ venous|neck\ veins|orthopn
    |pnd|pillows|recliner|gasping|s3|gallop|crackles|rales|diures|congest(?:ion\ on|ed\ l)|inotrop|lvad|nyha|kerley
    |pitting|(?:ankles?|legs|feet|shins?)\b[^.]{0,30}(?:swoll|puff|balloon|tight|swell)|puffy|sock
    |water\ (?:weight|pill)|fluid\b[^.]{0,25}(?:lungs|legs|feet|ankles)
    |valv|leaflet|mitra|tricusp|bicusp|annul(?:opl|ar\ calc)|chord(?:ae|al)|regurg|vena\ contr|gradient|vegetation
    |tav[ri]|[am]vr\b|bioprosth|jet\b
    |moisturi|emollient|lotion|balm|salve|slather|greas|lanolin|petrol|butter\b|palms|soles|heels|hands\ and\ feet
    |keratoly)""",
    re.VERBOSE,
)
# Most such sentences only report that all is well.
ALL_WELL = re.compile(r"\b(?:not?\b|denie[sd]|without|negative|normal|unremarkable|regular r(?:ate|hythm)|rrr)")
BUT = re.compile(r"\b(?:but|however|except|now|new|no longer|can ?not|does not)\b")


def topical_sentences(lowered: str, offsets: list[int]) -> Iterator[int]:
    """`offsets` has the start of each sentence in the lower-cased text, then the text's length."""
    for at in sorted({bisect_right(offsets, word.start()) - 1 for word in TOPIC.finditer(lowered)}):
        if not ALL_WELL.search(lowered, *offsets[at : at + 2]) or BUT.search(lowered, *offsets[at : at + 2]):
            yield at
