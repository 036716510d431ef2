"""UIMA CAS files, XMI and JSON, read with dkpro-cassis, which turns UTF-16 offsets into code points."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

import cassis
from cassis.typesystem import TypeNotFoundError

from rxvigil.annotations.inception.layers import TOKEN, Annotation, Layered, chain_link
from rxvigil.annotations.standoff import Reading
from rxvigil.errors import RxvigilError

MAIN_VIEW = "_InitialView"
XMI_ID = "{http://www.omg.org/XMI}id"
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
# What the tool adds on import and export: segmentation, page layout and its own metadata.
MACHINERY = (
    *(f"{DKPRO}.segmentation.type.{name}" for name in ("Token", "Sentence", "Paragraph", "Heading", "Div", "Document")),
    f"{DKPRO}.metadata.",
    "de.tudarmstadt.ukp.clarin.webanno.api.type.",
    "org.dkpro.core.api.xml.",
    "org.dkpro.core.api.pdf.",
    "uima.tcas.DocumentAnnotation",
    "uima.cas.",
)
PLACE = ("sofa", "begin", "end")
REFERENCES = ("Governor", "Dependent", "next", "first")


def _type_name(tag: str) -> str:
    namespace, _, name = tag.removeprefix("{http:///").partition("}")
    return f"{namespace.removesuffix('.ecore').replace('/', '.')}.{name}".removeprefix("uima.noNamespace.")


def _inferred_types(xmi: bytes) -> cassis.TypeSystem:
    """Types for XMI that came without them. INCEpTION names its references in fixed ways; the rest is text."""
    elements = [(_type_name(element.tag), element) for element in ElementTree.fromstring(xmi)]
    slots = {element.get(XMI_ID) for _, element in elements if "target" in element.attrib and not element.get("sofa")}
    types = cassis.TypeSystem()
    values: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for name, element in elements:
        if name.startswith("uima."):
            continue
        if not types.contains_type(name):
            placed = "uima.tcas.Annotation" if element.get("end") else "uima.cas.AnnotationBase"
            types.create_type(name, placed if element.get("sofa") else "uima.cas.TOP")
        for feature in element.attrib:
            if feature not in (XMI_ID, *PLACE):
                values[name, feature].add(element.attrib[feature])
        for child in element:
            values[name, child.tag].add(None)
    holders = {name for name, element in elements if element.get(XMI_ID) in slots}
    for (name, feature), seen in values.items():
        words = {word for value in seen for word in (value or "").split()}
        if None in seen:
            kind = "StringArray"
        elif words and words <= slots:
            kind = "FSArray"
        elif seen <= {"true", "false"}:
            kind = "Boolean"
        elif (feature in REFERENCES or (feature == "target" and name in holders)) and all(map(str.isdigit, words)):
            kind = "TOP"
        else:
            kind = "String"
        types.create_feature(name, feature, f"uima.cas.{kind}")
    return types


@lru_cache(maxsize=4)  # a project repeats one type system for every document
def _declared_types(xml: bytes) -> cassis.TypeSystem:
    return cassis.load_typesystem(io.BytesIO(xml))


def _features(structure: Any) -> Iterator[tuple[str, Any]]:
    """Each value that is set; an array or a list gives one for each element."""
    for feature in structure.type.all_features:
        if feature.name in PLACE:
            continue
        # cassis appends an underscore to the names that it reserves.
        name = feature.name[:-1] if feature.name in ("type_", "self_") else feature.name
        value = structure[feature.name]
        elements = value if isinstance(value, list) else [value]
        kind = value.type.name if hasattr(value, "type") else ""
        if kind.startswith("uima.cas.") and kind.endswith("Array"):
            elements = value.elements or []
        elif kind.startswith("uima.cas.") and kind.endswith("List"):
            elements, seen = [], set()
            while hasattr(value, "head") and id(value) not in seen:
                seen.add(id(value))
                elements.append(value.head)
                value = value.tail
        yield from ((name, element) for element in elements if element not in (None, "") and element is not False)


class _View:
    """Collects the annotations of one view, and whatever they refer to."""

    def __init__(self, view: Any) -> None:
        self._found: dict[int, Annotation] = {}
        self._pending: list[Any] = []
        self._links: list[Annotation] = []
        self._text_features: dict[str, list[str]] = {}
        structures = list(view.select("uima.cas.TOP"))
        self._tags = {(s.begin, s.end): s for s in structures if s.type.name.startswith(f"{DKPRO}.lexmorph.type.pos.")}
        for structure in structures:
            names = {feature.name for feature in structure.type.all_features}
            is_chain_head = "first" in names and "begin" not in names
            if "sofa" in names and not is_chain_head and not structure.type.name.startswith(MACHINERY):
                self._annotation(structure)
        while self._pending:
            self._fill(self._pending.pop())
        self.layered = Layered(view.sofa_string or "", [*self._found.values(), *self._links], self._text_features)

    def _annotation(self, structure: Any) -> Annotation:
        if structure.type.name == TOKEN:  # the editor draws a dependency between parts of speech
            structure = self._tags.get((structure.begin, structure.end), structure)
        if id(structure) not in self._found:
            start, end = (getattr(structure, side, None) or 0 for side in ("begin", "end"))
            self._found[id(structure)] = Annotation(structure.type.name, start, end)
            if structure.type.name != TOKEN:
                self._pending.append(structure)
        return self._found[id(structure)]

    def _fill(self, structure: Any) -> None:
        annotation = self._found[id(structure)]
        if annotation.layer not in self._text_features:
            self._text_features[annotation.layer] = [
                feature.name.removesuffix("_")
                for feature in structure.type.all_features
                if "uima.cas.String" in (feature.rangeType.name, getattr(feature.rangeType.supertype, "name", None))
            ]
        features = list(_features(structure))
        references = {name: value for name, value in features if hasattr(value, "type")}
        taken: tuple[str, ...] = ()
        if "Governor" in references and "Dependent" in references:
            annotation.ends = (self._annotation(references["Governor"]), self._annotation(references["Dependent"]))
            taken = ("Governor", "Dependent")
        elif "next" in references:
            label = getattr(structure, "referenceRelation", None)
            self._links.append(chain_link(annotation, self._annotation(references["next"]), label))
            taken = ("next", "referenceRelation")
        for name, value in features:
            if name in taken:
                continue
            if not hasattr(value, "type"):
                annotation.values.append((name, None if value is True else str(value)))
            elif hasattr(value, "begin") or not hasattr(value, "target"):
                annotation.slots.setdefault(name, []).append((name, self._annotation(value)))
            elif value.target is not None:
                role = getattr(value, "role", None) or name
                annotation.slots.setdefault(name, []).append((role, self._annotation(value.target)))


def _read(load: Callable[[], cassis.Cas], place: str, reading: Reading) -> dict[str, Layered]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they can quote the note
            cas = load()
            views = {sofa.sofaID: _View(cas.get_view(sofa.sofaID)).layered for sofa in cas.sofas}
    except TypeNotFoundError:
        raise RxvigilError(f"{place}: it uses a type that its type system lacks. Name one with --typesystem.") from None
    except Exception as error:  # cassis has no errors of its own for malformed files, and others can quote the note
        raise RxvigilError(
            f"{place}: this is not a whole UIMA CAS ({type(error).__name__}). Export it again."
        ) from None
    found = {}
    for name, view in views.items():
        if not view.text:
            reading.notices["annotations left out, their CAS having no text"] += len(view.annotations)
        elif any(not 0 <= a.start <= a.end <= len(view.text) for a in view.annotations):
            raise RxvigilError(f"{place}: an annotation's offsets are reversed or past the end of the text.")
        elif name == MAIN_VIEW or view.annotations:
            found["" if name == MAIN_VIEW else name] = view
    return found


def read_xmi(xmi: bytes, typesystem: bytes | None, place: str, reading: Reading) -> dict[str, Layered]:
    """The document under "", and any other view that has annotations under its name."""
    if any(b"<!DOCTYPE" in xml.replace(b"\0", b"") for xml in (xmi, typesystem or b"")):
        raise RxvigilError(f"{place}: UIMA files have no DOCTYPE, and one that does is not read.")

    def load() -> cassis.Cas:
        types = _declared_types(typesystem) if typesystem else _inferred_types(xmi)
        return cassis.load_cas_from_xmi(io.BytesIO(xmi), typesystem=types)

    return _read(load, place, reading)


def read_json(content: str, typesystem: bytes | None, place: str, reading: Reading) -> dict[str, Layered]:
    """As `read_xmi`. JSON CAS usually embeds its types."""

    def load() -> cassis.Cas:
        types = _declared_types(typesystem) if typesystem else None
        return cassis.load_cas_from_json(io.StringIO(content), typesystem=types)

    return _read(load, place, reading)
