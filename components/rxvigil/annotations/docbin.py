"""DocBins of annotated notes."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from rxvigil.annotations.standoff import GOLD, Annotated, Reading, Standoff, empty
from rxvigil.archives import Members
from rxvigil.errors import RxvigilError
from rxvigil.files import replacing


def _from_spans(doc: Doc, name: str, reading: Reading) -> Standoff:
    """Docs made by other tools have only their spans."""
    standoff = empty(name)
    spans = doc.spans.get(GOLD) or doc.ents or doc.spans.get("sc", [])
    for number, span in enumerate(spans, 1):
        fragments = [[span.start_char, span.end_char if len(span) else span.start_char]]
        standoff["spans"].append({"id": f"T{number}", "label": span.label_, "fragments": fragments})
        if span.kb_id_:
            standoff["normalisations"].append(
                {"id": f"N{number}", "label": "Reference", "target": f"T{number}", "value": span.kb_id_, "text": None}
            )
    taken = {(span.start, span.end, span.label) for span in spans}
    for key, group in [("doc.ents", doc.ents), *((f'doc.spans["{key}"]', own) for key, own in doc.spans.items())]:
        reading.notices[f"spans of {key} left out"] += sum((s.start, s.end, s.label) not in taken for s in group)
    return standoff


def read(source: Path, files: Members, reading: Reading) -> list[Annotated]:
    documents = []
    for name, file in files.items():
        if name.suffix != ".spacy":
            continue
        content = file.read()
        try:
            docs = list(DocBin(store_user_data=True).from_bytes(content).get_docs(Vocab()))
        except (ValueError, KeyError, TypeError, zlib.error):
            raise RxvigilError(f"{file.place}: this is not a spaCy DocBin.") from None
        for number, doc in enumerate(docs, 1):
            documents.append(
                (doc.text, doc._.standoff or _from_spans(doc, f"{name.with_suffix('')}-{number}", reading))
            )
    if not documents:
        raise RxvigilError(f"{source}: there are no Docs here.")
    return documents


def write(path: Path, docs: Iterable[Doc]) -> None:
    docbin = DocBin(attrs=["ORTH", "ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs)
    with replacing(path) as scratch:
        docbin.to_disk(scratch)
