"""`rxvigil_concepts`: marks `doc.spans["concepts"]` and gives each drug its `span._.graph`, from the dosing as read."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc, Span

from rxvigil.dosing.parts import Part
from rxvigil.pipes.doctext import exact_text
from rxvigil.pipes.dosing import dosing_parts
from rxvigil.record import DRUG, Edge, Graph, Node
from rxvigil.terminology.concept_ids import concept_id

CONCEPTS = "concepts"
PROCEDURE, PRODUCT, FIRST_SUBSTANCE = 0, 1, 2  # places among a graph's nodes


def _node(label: str, start: int | None, end: int | None, meaning: str | float) -> Node:
    if isinstance(meaning, str):
        return {"label": label, "start": start, "end": end, "snomed": concept_id(label, meaning), "value": None}
    return {"label": label, "start": start, "end": end, "snomed": None, "value": meaning}


def _value_holders(name: str, ingredients: Sequence[str], parts: Sequence[Part]) -> list[int]:
    """The node that each number of the strength describes.

    The numbers of a combination follow the order of its name. A brand does not show that order, so its numbers stay
    with the product.
    """
    count = sum(part.label == "DEC" and part.predicate == "value" for part in parts)
    if len(ingredients) == 1:
        return [FIRST_SUBSTANCE] * count
    spelt_out = count == len(ingredients) and name.lower().startswith(ingredients[0][:5])
    return [FIRST_SUBSTANCE + i if spelt_out else PRODUCT for i in range(count)]


def statement_graph(name: str, start: int, ingredients: Sequence[str], parts: Sequence[Part]) -> Graph:
    ingredients = ingredients or [""]
    nodes = [_node("PRO", None, None, ""), _node("MED", None, None, "")]
    nodes += [_node("SUB", start, start + len(name), ingredient) for ingredient in ingredients]
    edges: list[Edge] = [{"source": PROCEDURE, "predicate": "usingSubstance", "target": PRODUCT}]
    edges += [{"source": PRODUCT, "predicate": "ingredient", "target": i} for i in range(FIRST_SUBSTANCE, len(nodes))]
    holders = iter(_value_holders(name, ingredients, parts))
    measured: list[int] = []  # the holders of the numbers that still wait for their unit
    for label, predicate, first, last, meaning in parts:
        if predicate != "value":
            sources = [PRODUCT if predicate == "doseForm" else PROCEDURE]
        elif label == "DEC":
            sources = [next(holders)]
            measured += sources
        else:
            sources, measured = list(dict.fromkeys(measured)) or [PRODUCT], []
        edges += [{"source": source, "predicate": predicate, "target": len(nodes)} for source in sources]
        nodes.append(_node(label, first, last, meaning))
    return {"nodes": nodes, "edges": edges}


class ConceptMarker:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        text, parts, offsets = exact_text(doc), dosing_parts(doc), doc.to_array(IDX).tolist()
        marked: dict[tuple[int, int, str], str] = {}
        for span in doc.ents:
            if span.label_ != DRUG:
                continue
            name, ingredients = text[span.start_char : span.end_char], span._.ingredients or []
            span._.graph = graph = statement_graph(name, span.start_char, ingredients, parts.get(span.start_char, []))
            for node in graph["nodes"]:
                if node["start"] is not None and node["end"] is not None:
                    place = bisect_right(offsets, node["start"]) - 1, bisect_left(offsets, node["end"]), node["label"]
                    # A combination's name is one span for several substances, so it has no one id.
                    snomed = node["snomed"] or ""
                    marked[place] = snomed if marked.get(place, snomed) == snomed else ""
        doc.spans[CONCEPTS] = [Span(doc, *place, kb_id=snomed) for place, snomed in sorted(marked.items())]
        return doc
