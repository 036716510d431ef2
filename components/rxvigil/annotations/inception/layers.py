"""INCEpTION's model of layers and features, whatever the file format, and its standoff form."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rxvigil.annotations.scheme import LINK
from rxvigil.annotations.standoff import COMMENTS, Annotated, Reading, Standoff, empty
from rxvigil.errors import RxvigilError
from rxvigil.record import DRUG, FINDING, FLAGS

TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
# The features that usually say what an annotation is, most telling first.
LABELS = (
    *("label", "posvalue", "dependencytype", "chunkvalue", "referencetype", "referencerelation", "value"),
    *("concept", "kind", "type", "category", "class", "tag", "entity", "relation", "predicate"),
)
NOT_LABELS = {"id", "status", "action", "grade", *COMMENTS, *FLAGS}
MENTIONS = {DRUG.casefold(), FINDING.casefold()}


@dataclass(eq=False)
class Annotation:
    """A span, or a relation where it has `ends`. A value of None is a flag that is set."""

    layer: str
    start: int
    end: int
    values: list[tuple[str, str | None]] = field(default_factory=list)
    slots: dict[str, list[tuple[str, "Annotation"]]] = field(default_factory=dict)
    ends: tuple["Annotation", "Annotation"] | None = None


@dataclass
class Layered:
    """One document. `features` names each layer's text features; `header` holds the standoff's name and annotator."""

    text: str
    annotations: list[Annotation]
    features: dict[str, list[str]]
    header: Standoff = field(default_factory=lambda: empty(""))


def short(layer: str) -> str:
    return layer.rpartition(".")[2]


def chain_link(source: Annotation, target: Annotation, label: str | None) -> Annotation:
    values: list[tuple[str, str | None]] = [("referenceRelation", label)] if label else []
    return Annotation(f"{source.layer}.next", target.start, target.end, values, ends=(source, target))


def _is_named(name: str, wanted: str) -> bool:
    return f".{name}".casefold().endswith(f".{wanted}".casefold())


def _check_names(option: str, wanted: Sequence[str], names: Sequence[str]) -> None:
    for one in wanted:
        if not any(_is_named(name, one) for name in names):
            raise RxvigilError(
                f"{option} {one}: the export has none of that name. It has: {', '.join(names) or 'none'}."
            )


def _label_feature(layer: str, features: Mapping[str, set[str]], trained: set[str], reading: Reading) -> str | None:
    """`features` has the values of each text feature, and `trained` the labels that training wants of such a layer.

    None means that the layer's name is the label.
    """
    if named := [name for one in reading.features for name in features if _is_named(f"{layer}.{name}", one)]:
        return named[0]
    if ".segmentation.type." in layer:  # the value of a lemma or a stem is a word of the note
        return None
    usual = [name for one in LABELS for name in features if name.casefold() == one]
    others = [name for name in features if name.casefold() not in NOT_LABELS]
    renamed = {name: {reading.labels.get(value, value).casefold() for value in features[name]} for name in others}
    telling = [name for name, values in renamed.items() if values >= trained]
    own = short(layer).casefold()
    # A layer of drugs with a route is not a layer of routes, unless the feature also says which spans are the drugs.
    if own in reading.labels or (own in trained and not usual):
        return next(iter(telling or [name for name in others if own in features[name]]), None)
    return next(iter(telling or usual or (others if len(others) == 1 else [])), None)


def _chosen(document: Layered, layers: set[str], relation_layers: set[str]) -> list[Annotation]:
    """Naming span layers keeps the relations among their spans; naming relation layers keeps just those."""
    span_layers, relation_layers = layers - relation_layers, layers & relation_layers
    spans = [a for a in document.annotations if not a.ends and (not span_layers or a.layer in span_layers)]
    kept = set(spans)
    relations = [a for a in document.annotations if a.ends and (not relation_layers or a.layer in relation_layers)]
    if span_layers:
        relations = [a for a in relations if kept.issuperset(a.ends or ())]
    return sorted(spans, key=lambda span: (span.start, -span.end)) + relations


def _standoff(header: Standoff, annotations: list[Annotation], label_features: dict[str, str | None]) -> Standoff:
    standoff = header
    spans = sum(not annotation.ends for annotation in annotations)
    ids = {a: f"R{i - spans}" if a.ends else f"T{i}" for i, a in enumerate(annotations, 1)}
    for annotation, id_ in ids.items():
        layer = annotation.layer
        feature = label_features.get(layer)
        label = next((value for name, value in annotation.values if name == feature and value), short(layer))
        if annotation.ends:
            ends = [[f"Arg{i}", ids[end]] for i, end in enumerate(annotation.ends, 1)]
            standoff["relations"].append({"id": id_, "label": label, "arguments": ends, "layer": layer})
        else:
            fragments = [[annotation.start, annotation.end]]
            standoff["spans"].append({"id": id_, "label": label, "fragments": fragments, "layer": layer})
        for name, value in annotation.values:
            number = len(standoff["attributes"]) + 1
            standoff["attributes"].append(
                {"id": f"A{number}", "label": name, "target": id_, "value": value, "text": None}
            )
        for name, fillers in annotation.slots.items():
            if roles := [[role or name, ids[filler]] for role, filler in fillers if filler in ids]:
                event = f"E{len(standoff['events']) + 1}"
                arguments = [["trigger", id_], *roles]
                standoff["events"].append(
                    {"id": event, "label": label, "arguments": arguments, "layer": f"{layer}.{name}"}
                )
    return standoff


def to_standoffs(documents: Sequence[Layered], reading: Reading) -> list[Annotated]:
    """Each layer is labelled by the same feature in every document, and every feature stays as an attribute."""
    features: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for document in documents:
        for layer, names in document.features.items():
            for name in names:
                features[layer].setdefault(name, set())
        for annotation in document.annotations:
            own = features[annotation.layer]
            for name, value in annotation.values:
                if value and name in own:
                    own[name].add(value.strip().casefold())
    _check_names("--layer", reading.layers, list(features))
    _check_names("--feature", reading.features, [f"{layer}.{name}" for layer in features for name in features[layer]])
    relation_layers = {a.layer for document in documents for a in document.annotations if a.ends}
    label_features = {
        layer: _label_feature(layer, own, {LINK} if layer in relation_layers else MENTIONS, reading)
        for layer, own in features.items()
    }
    label_features |= {f"{layer}.next": "referenceRelation" for layer in features}
    layers = {layer for layer in features if any(_is_named(layer, wanted) for wanted in reading.layers)}
    found = []
    for document in documents:
        chosen = _chosen(document, layers, relation_layers)
        reading.notices["annotations left out, being of other layers"] += len(document.annotations) - len(chosen)
        found.append((document.text, _standoff(document.header, chosen, label_features)))
        for layer, count in Counter(annotation.layer for annotation in chosen).items():
            names = [name for name, values in features[layer].items() if values and name.casefold() not in NOT_LABELS]
            if names and not label_features[layer]:
                notice = (
                    f"annotations are labelled {short(layer)}, after their layer (or --feature {' | '.join(names)})"
                )
                reading.notices[notice] += count
    return found
