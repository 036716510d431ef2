"""One note for a notebook: HTML and styles, with no script."""

from dataclasses import dataclass, field

from spacy.tokens import Doc

from rxvigil.errors import RxvigilError
from rxvigil.exports.review.note_view import note_view
from rxvigil.exports.review.sources import TEMPLATES, inline


@dataclass(frozen=True)
class Drawing:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def draw(doc: Doc) -> Drawing:
    if not isinstance(doc, Doc) or doc._.record is None:
        raise RxvigilError("show takes a Doc with a record, as in rxvigil.show(rxvigil.load()(text)).")
    template = TEMPLATES.get_template("notebook.html")
    style = inline("styles/note.css", "styles/notebook.css")
    return Drawing(template.render(note=note_view(doc._.record, doc.text), style=style))
