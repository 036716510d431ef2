"""Annotated notes to a DocBin."""

from collections import Counter
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import GOLD, extent, to_doc
from rxvigil.files import replacing
from rxvigil.pipes.tokenizer import Tokenizer


def convert(source: Path, output: Path) -> Counter[str]:
    """Write one Doc for each annotated note, and count what was converted."""
    tokenizer = Tokenizer(spacy.blank("en").vocab)
    docs = DocBin(attrs=["ORTH"], store_user_data=True)
    counts: Counter[str] = Counter()
    for text, standoff in read_annotations(source):
        doc = to_doc(tokenizer, text, standoff)
        docs.add(doc)
        counts["documents"] += 1
        counts.update({kind: len(found) for kind, found in standoff.items() if isinstance(found, list)})
        counts["spans that do not fit whole tokens"] += sum(
            extent(span) != (view.start_char, view.end_char)
            for span, view in zip(standoff["spans"], doc.spans[GOLD], strict=True)
        )
    with replacing(output) as scratch:
        docs.to_disk(scratch)
    return +counts
