"""WebAnno TSV 3."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rxvigil.annotations.inception.layers import TOKEN, Annotation, Layered, chain_link
from rxvigil.errors import RxvigilError

MAX_OFFSET = 50_000_000
ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,12})-(\d{1,12})\t[^\t]*(?:\t(.*))?", re.DOTALL)
NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d{1,12})\])?", re.DOTALL)
# A row, the index of its layer (before version 3.2), and the numbers of the source and the target.
ADDRESS = re.compile(r"(\d+-\d+(?:\.\d+)?)(?:-\d+)?(?:\[(\d{1,12})(?:_(\d{1,12}))?\])?")
CHAIN = re.compile(r"(.*)->(\d{1,12})-(\d{1,12})", re.DOTALL)
ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
ANY_LAYER = "uima.tcas.Annotation"
NO_VALUE = ("*", "_", "")


@dataclass
class _Layer:
    kind: str
    name: str
    columns: list[str]


@dataclass
class _Row:
    line: int
    address: str
    start: int
    end: int
    cells: list[str]
    spans: list[tuple[int, Annotation]] = field(default_factory=list)


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), value)


def _split(cell: str, separator: str) -> list[str]:
    cuts = [match.start() for match in re.finditer(rf"\\.|[{separator}]", cell) if match[0] == separator]
    return [cell[start + 1 : end] for start, end in pairwise([-1, *cuts, len(cell)])]


def _numbered(item: str) -> tuple[str, int]:
    match = NUMBERED.fullmatch(item)
    return (match[1], int(match[2] or 0)) if match else (item, 0)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _code_points(text: str) -> list[int]:
    """The UTF-16 offset of each character that takes two units."""
    return [match.start() + i for i, match in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))]


def _text(sentences: list[tuple[int, str]], original: str | None) -> str:
    """TSV omits what lies between sentences: take it from the original where that fits, else pad."""
    if original is not None:
        units = original.encode("utf-16-le")
        if all(units.startswith(sentence.encode("utf-16-le"), 2 * start) for start, sentence in sentences):
            return original
    parts, position = [], 0
    for start, sentence in sentences:
        parts += ["\n".rjust(start - position) if start > position else "", sentence]
        position = start + _units(sentence)
    return "".join(parts)


class _Parser:
    def __init__(self) -> None:
        self.line = 0
        self.layers: list[_Layer] = []
        self.rows: dict[str, _Row] = {}
        self.sentences: list[tuple[int, str]] = []
        self.annotations: list[Annotation] = []
        self.flags: set[tuple[str, str]] = set()
        self._numbered: dict[tuple[str, int, int], Annotation] = {}
        self._chains: dict[tuple[str, int], list[tuple[int, Annotation, str]]] = defaultdict(list)
        self._slots: list[tuple[int, Annotation, str, str, str, str]] = []

    def scan(self, content: str) -> None:
        lines: list[str] = []
        position = 0
        for number, line in enumerate(content.split("\n"), 1):
            self.line, line = number, line.removesuffix("\r")
            if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
                name, *columns = line[6:].strip().split("|")
                self.layers.append(_Layer(line[3:5], name, columns or [""]))
            elif line.startswith("#Text="):
                lines.append(_unescape(line[6:]))
            elif line.strip() and not line.startswith("#"):
                if not (match := ROW.fullmatch(line)):
                    raise RxvigilError("expected a token's number, offsets and text, separated by tabs")
                row = _Row(number, match[1], int(match[2]), int(match[3]), (match[4] or "").split("\t"))
                if row.end > MAX_OFFSET:
                    raise RxvigilError(f"the offsets are past the limit of {MAX_OFFSET:,} characters")
                if lines:
                    if row.start < position:
                        raise RxvigilError("this sentence starts before the last one ends")
                    self.sentences.append((row.start, "\n".join(lines)))
                    position, lines = row.start + _units(self.sentences[-1][1]), []
                if not row.start <= row.end <= position:
                    raise RxvigilError("the offsets are reversed or outside the sentence's #Text")
                if row.address in self.rows:
                    raise RxvigilError(f"there are two rows {row.address}")
                self.rows[row.address] = row

    def _stacks(self, row: _Row) -> Iterator[tuple[_Layer, tuple[str, ...]]]:
        """Each annotation on a row, with its item from each of its layer's columns."""
        width = sum(len(layer.columns) for layer in self.layers)
        if not all(row.cells[:width]) or len(row.cells) < width or any(row.cells[width:]):
            raise RxvigilError(f"the header declares {width} annotation columns, which this row does not have")
        position = 0
        for layer in self.layers:
            cells = row.cells[position : (position := position + len(layer.columns))]
            if any(cell != "_" for cell in cells):
                stacks = [_split(cell, "|") for cell in cells]
                depth = max(map(len, stacks))
                stacks = [stack * depth if stack == ["_"] else stack for stack in stacks]
                if any(len(stack) != depth for stack in stacks):
                    raise RxvigilError(f"the columns of {layer.name} stack different numbers of annotations")
                yield from ((layer, items) for items in zip(*stacks, strict=True))

    def _features(self, annotation: Annotation, columns: list[str], items: tuple[str, ...]) -> None:
        cells = zip(columns, items, strict=False)
        for column, item in cells:
            if column.startswith("ROLE_"):
                target_layer, targets = next(cells, ("", "*"))
                name = re.sub(r"_[^_.]+\..*", "", column.partition(":")[2])
                if targets not in NO_VALUE:
                    for role, target in zip(_split(item, ";"), targets.split(";"), strict=False):
                        self._slots.append((self.line, annotation, name, _numbered(role)[0], target, target_layer))
            elif (value := _numbered(item)[0]) in ("true", "false"):
                self.flags.add((annotation.layer, column))
                annotation.values += [(column, None)] if value == "true" else []
            elif value not in NO_VALUE:
                annotation.values.append((column, _unescape(value)))

    def _span(self, row: _Row, layer: _Layer, items: tuple[str, ...]) -> None:
        own = dict(zip(layer.columns, items, strict=True))
        link = CHAIN.fullmatch(own.get("referenceRelation", "")) if layer.kind == "CH" else None
        targets = {i + 1 for i, column in enumerate(layer.columns) if column.startswith("ROLE_")}
        number = max(_numbered(item)[1] for i, item in enumerate(items) if i not in targets)
        key = (layer.name, int(link[2]), int(link[3])) if link else (layer.name, number, 0)
        if span := self._numbered.get(key):
            span.start, span.end = min(span.start, row.start), max(span.end, row.end)
        else:
            self.annotations.append(span := Annotation(layer.name, row.start, row.end))
            if link:
                self._features(span, ["referenceType"], (own.get("referenceType", "*"),))
                self._chains[key[:2]].append((key[2], span, "" if link[1] in NO_VALUE else _unescape(link[1])))
            else:
                self._features(span, layer.columns, items)
            if key[1]:
                self._numbered[key] = span
        row.spans.append((number, span))

    def _at(self, address: str, number: int, layer: str) -> Annotation:
        if not (row := self.rows.get(address)):
            raise RxvigilError(f"it refers to a row {address} that the file does not have")
        spans = [(own, span) for own, span in row.spans if layer in (span.layer, ANY_LAYER) or span.layer == TOKEN]
        if not spans and layer.endswith((".POS", TOKEN)):  # a relation between bare tokens
            self.annotations.append(token := Annotation(TOKEN, row.start, row.end))
            row.spans.append((0, token))
            return token
        found = [span for own, span in spans if own == number] or [span for _, span in spans if not number]
        if len(found) != 1:
            raise RxvigilError(f"it refers to an annotation on row {address} that is missing or ambiguous")
        return found[0]

    def _address(self, item: str) -> tuple[str, int, int]:
        if not (match := ADDRESS.fullmatch(item)):
            raise RxvigilError("a relation or a slot needs a row, as in 1-2 or 1-2[3_4]")
        return match[1], int(match[2] or 0), int(match[3] or 0)

    def annotate(self) -> None:
        relations = []
        for row in self.rows.values():
            self.line = row.line
            for layer, items in self._stacks(row):
                if layer.kind == "RL":
                    relations.append((row, layer, items))
                else:
                    self._span(row, layer, items)
        for row, layer, items in relations:
            self.line, base = row.line, layer.columns[-1].removeprefix("BT_")
            address, source, target = self._address(items[-1])
            ends = (self._at(address, source, base), self._at(row.address, target, base))
            self.annotations.append(relation := Annotation(layer.name, row.start, row.end, ends=ends))
            self._features(relation, layer.columns[:-1], items)
        for line, host, name, role, item, target_layer in self._slots:
            self.line = line
            filler = self._at(*self._address(item)[:2], target_layer)
            host.slots.setdefault(name, []).append((name if role in NO_VALUE else _unescape(role), filler))
        for chain in self._chains.values():
            chain.sort(key=lambda link: link[0])
            self.annotations += [chain_link(one, other, label) for (_, one, label), (_, other, _) in pairwise(chain)]
            if chain[-1][2]:
                chain[-1][1].values.append(("referenceRelation", chain[-1][2]))


def read_tsv(content: str, place: str, original: str | None = None) -> Layered:
    """`original` is the text as it was uploaded, where the export has it."""
    parser = _Parser()
    try:
        parser.scan(content)
        parser.annotate()
    except RxvigilError as error:
        raise RxvigilError(f"{place}, line {parser.line}: {error}.") from None
    text = _text(parser.sentences, original)
    wide = _code_points(text)
    for annotation in parser.annotations:
        annotation.start -= bisect_left(wide, annotation.start)
        annotation.end -= bisect_left(wide, annotation.end)
    used = {annotation.layer for annotation in parser.annotations}
    features = {
        layer.name: [name for name in layer.columns if name.isidentifier() and (layer.name, name) not in parser.flags]
        for layer in parser.layers
        if layer.name in used
    }
    return Layered(text, parser.annotations, features)
