"""The `rxvigil_*` factories.

spaCy imports this module for every pipeline in the environment, so each factory imports its own component.
"""

from collections.abc import Callable
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from rxvigil import extensions
from rxvigil.record import FLAGS

Component = Callable[[Doc], Doc]

extensions.register()


@Language.factory("rxvigil_sentences", assigns=["token.is_sent_start", "doc.sents"])
def make_sentences(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.sentences import split_sentences

    return split_sentences


@Language.factory("rxvigil_sections", assigns=["doc.spans"])
def make_sections(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.sections import Sectionizer

    return Sectionizer()


@Language.factory("rxvigil_terms", assigns=["doc.spans"])
def make_terms(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.terms import TermFinder

    return TermFinder()


@Language.factory(
    "rxvigil_reader",
    assigns=["doc.ents", "doc._.links", "span._.status", "span._.action", "span._.scores"],
    default_config={
        "gate": True,
        "window": 176,
        "model": {
            "@architectures": "rxvigil.Network.v1",
            "encoder": {"@architectures": "rxvigil.OnnxEncoder.v1"},
        },
    },
    default_score_weights={"drug_f": 0.2, "finding_f": 0.1, "status_f": 0.1, "action_f": 0.2, "link_f": 0.4},
)
def make_reader(nlp: Language, name: str, model: Model, gate: bool, window: int) -> Component:
    from rxvigil.pipes.dosing import pipeline_lexer
    from rxvigil.pipes.reader.component import Reader

    return Reader(nlp.vocab, model, name, gate=gate, window=window, lexer=partial(pipeline_lexer, nlp))


@Language.factory(
    "rxvigil_ingredients",
    default_config={"terms": "rxvigil_terms"},
    assigns=["span._.ingredients"],
    requires=["doc.ents"],
)
def make_ingredients(nlp: Language, name: str, terms: str) -> Component:
    from rxvigil.pipes.ingredients import IngredientResolver

    return IngredientResolver(nlp, terms=terms)


@Language.factory("rxvigil_dosing", assigns=["span._.dosing"], requires=["doc.ents"])
def make_dosing(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.dosing import DosingReader

    return DosingReader()


@Language.factory("rxvigil_actions", assigns=["span._.action", "span._.status"], requires=["doc.ents"])
def make_actions(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.actions import ActionFinder

    return ActionFinder()


@Language.factory(
    "rxvigil_context", assigns=[*(f"span._.is_{flag}" for flag in FLAGS), "span._.cues"], requires=["doc.ents"]
)
def make_context(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.context.component import Context

    return Context(nlp)


@Language.factory(
    "rxvigil_events",
    default_config={"threshold": 0.75, "weights": None},
    assigns=["doc._.events"],
    requires=["doc.ents"],
)
def make_events(nlp: Language, name: str, threshold: float, weights: dict[str, float] | None) -> Component:
    from rxvigil.pipes.events.component import EventFinder

    return EventFinder(threshold=threshold, weights=weights)


@Language.factory(
    "rxvigil_grades",
    assigns=["doc.ents", "span._.term", "span._.grade", "span._.outcome", "span._.is_resolved"],
    requires=["doc.ents"],
)
def make_grades(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.grades.component import Grader

    return Grader(nlp)


@Language.factory(
    "rxvigil_categories",
    default_config={"files": [], "threshold": 0.7},
    assigns=["doc.cats", "doc._.category_evidence"],
)
def make_categories(nlp: Language, name: str, files: list[str], threshold: float) -> Component:
    from rxvigil.pipes.categories.component import Categoriser

    return Categoriser(nlp, files=files, threshold=threshold)


@Language.factory("rxvigil_course", assigns=["doc._.events", "span._.stop_reason"], requires=["doc.ents"])
def make_course(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.course.component import CourseReader

    return CourseReader()


@Language.factory("rxvigil_concepts", assigns=["doc.spans", "span._.graph"], requires=["doc.ents"])
def make_concepts(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.concepts import ConceptMarker

    return ConceptMarker(nlp)


@Language.factory("rxvigil_codes", assigns=["span._.codes"], requires=["doc.ents"])
def make_codes(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.codes import Coder

    return Coder()


@Language.factory("rxvigil_record", assigns=["doc._.record"], requires=["doc.ents"])
def make_record(nlp: Language, name: str) -> Component:
    from rxvigil.pipes.record import RecordWriter

    return RecordWriter(nlp)
