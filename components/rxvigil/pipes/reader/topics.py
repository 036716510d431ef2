"""Sentences that may belong to a toxicity category without having one of its keywords.

The reader learns to treat all findings alike, so its sentence head tells the categories apart poorly. It is asked
about a category only in sentences on that category's topic.
"""

import re
from collections import defaultdict
from collections.abc import Collection

from spacy.tokens import Doc

from rxvigil.pipes.wordings import Note

# The beginnings of words.
_STEMS = {
    "arrhythmia": r"""rhythm|(?:heart)?beats?\b(?!\ per)|beating|p[ -]waves?|qrs|qtc?\b|pr\ interval
        |r-r|tele(?:metry|\b)|holter|zio|tracing|strip\b|(?:loop|event)\ (?:recorder|monitor)|e[ck]g|cardiover
        |defib|a?icd\b|shocked|pac(?:ed|ing)|ectop[yi]\b|(?:bi|tri)gem|pauses\b|junctional
        |sinus\ (?:arr|node|pause|tach|brad)|sawtooth|vt\b
        |(?:heart|pulse)\ (?:\w+\ )?(?:stop|jump|irreg|skip|erratic)""",
    "heart_failure": r"""muga|[lr]v\b|ventric(?:le|ular)\ (?:is|was|sys|dia|func|dys|wall)|ejection\ fr|(?:[lr]v)?ef\b
        |(?:hypo|a)kine|systolic\ (?:func|dys)|bnp|nt-pro|jv[pd]|jugular\ venous|neck\ veins|orthopn|pnd
        |pillows|recliner|s3|gallop|diures|congest(?:ion\ on|ed\ l)|inotrop|lvad|nyha|kerley|pitting
        |(?:weak|stiff|failing)\ heart
        |(?:ankles|legs|feet|shins)\b[^.]{0,30}(?:puff|balloon|dent)|water\ (?:weight|pill)
        |fluid\b[^.]{0,25}(?:lungs|legs|feet|ankles)""",
    "valvular": r"""(?:heart|aortic|pulmon\w+|mechanical|pig|tissue|leaky)\ valv|valv(?:ul|ot)|mitra|tricusp|bicusp
        |leaflets?\b|annul(?:opl|ar\ calc)|chord(?:ae|al)|regurgitant|vena\ contr|vegetation|tav[ri]
        |[am]vr\b|bioprosth""",
    "hfs_therapy": r"""(?:moisturi|emollient|lotion|balm|salve|slather|greas|lanolin|petrol|butter|coats?\b|rubs?\b)
          [^.]{0,50}\b(?:palms|soles|heels|hands|feet)|keratoly
        |(?:palms|soles|heels|hands|feet)\b[^.]{0,50}\b(?:moisturi|emollient|lotion|balm|salve|slather|greas|butter)""",
}
TOPIC = re.compile(rf"\b(?:{'|'.join(f'(?P<{name}>{stems})' for name, stems in _STEMS.items())})", re.VERBOSE)
# Most such sentences only report that all is well.
ALL_WELL = re.compile(r"\b(?:not?\b|denie[sd]|without|negative|normal|unremarkable|regular r(?:ate|hythm)|rrr)")
BUT = re.compile(r"\b(?:but|however|except|now|new|no longer|can ?not|does not)\b")


class Topics:
    """Which of the head's categories each sentence is asked about. One with no topic here is asked everywhere."""

    def __init__(self, doc: Doc, categories: Collection[str]) -> None:
        self._everywhere = set(categories) - set(_STEMS)
        self.sentences: dict[int, set[str]] = {}
        if wanted := set(categories) & set(_STEMS):
            note, found = Note(doc), defaultdict(set)
            for word in TOPIC.finditer(note.text):
                found[note.sentence_number(word.start())].add(str(word.lastgroup))
            for at, names in found.items():
                place = note.offsets[at : at + 2]
                if names & wanted and (not ALL_WELL.search(note.text, *place) or BUT.search(note.text, *place)):
                    self.sentences[at] = names & wanted

    def __call__(self, sentence: int) -> set[str]:
        return self._everywhere | self.sentences.get(sentence, set())
