"""Read brat standoff (https://brat.nlplab.org/standoff.html)."""

import re
from pathlib import Path, PurePosixPath

from rxvigil.annotations.standoff import Annotated, Link, Reading, Remark, Standoff, TextBound, empty
from rxvigil.archives import Members, on_disk
from rxvigil.errors import RxvigilError

TEXT_BOUND = re.compile(r"(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)")
CONFIGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def _text_bound(id_: str, body: str, quoted: str | None, text: str) -> TextBound:
    match = TEXT_BOUND.fullmatch(body)
    if not match:
        raise RxvigilError("a span needs a label and offsets, as in 'Drug 0 7'")
    fragments = [[int(offset) for offset in fragment.split()] for fragment in match[2].split(";")]
    if any(not start <= end <= len(text) for start, end in fragments):
        raise RxvigilError(f"the offsets of {id_} are reversed or past the note's {len(text)} characters")
    found = " ".join(text[start:end] for start, end in fragments)
    if quoted is not None and found.split() != quoted.split():
        raise RxvigilError(
            f"the text of {id_} is not at its offsets. Was the note edited, or were its line ends changed?"
        )
    return {"id": id_, "label": match[1], "fragments": fragments}


def _link(id_: str, body: str) -> Link:
    head, *rest = body.split()
    if id_[0] == "*":
        return {"id": id_, "label": head, "arguments": [["", member] for member in rest]}
    if id_[0] == "E":
        head, _, trigger = head.rpartition(":")
        rest.insert(0, f"trigger:{trigger}")
    arguments = [argument.rsplit(":", 1) for argument in rest]
    if not head or any(len(pair) != 2 for pair in arguments) or (id_[0] == "R" and len(arguments) != 2):
        raise RxvigilError("expected 'Label Arg1:T1 Arg2:T2' for a relation, 'Label:T1 Role:T2' for an event")
    return {"id": id_, "label": head, "arguments": arguments}


def _remark(id_: str, body: str, quoted: str | None) -> Remark:
    label, *rest = body.split(maxsplit=2)
    if not rest:
        raise RxvigilError(f"{id_} names no annotation to which it applies")
    value = rest[1] if len(rest) > 1 else None
    return {"id": id_, "label": label, "target": rest[0], "value": value, "text": quoted or None}


def _add_line(standoff: Standoff, line: str, text: str) -> tuple[str, list[str]]:
    """Add one annotation. Return its id and the ids that it refers to."""
    id_, _, rest = line.partition("\t")
    body, tab, tail = rest.partition("\t")
    body, quoted = body.strip(), tail if tab else None
    if not id_ or not body:
        raise RxvigilError("expected an id, a tab and the annotation")
    if id_[0] == "T":
        standoff["spans"].append(_text_bound(id_, body, quoted, text))
        return id_, []
    links = {"R": standoff["relations"], "E": standoff["events"], "*": standoff["equivalences"]}
    if id_[0] in links:
        links[id_[0]].append(link := _link(id_, body))
        return id_, [target for _, target in link["arguments"]]
    remarks = {"N": standoff["normalisations"], "#": standoff["notes"]}
    remarks["A"] = remarks["M"] = standoff["attributes"]
    if id_[0] in remarks:
        remarks[id_[0]].append(remark := _remark(id_, body, quoted))
        return id_, [remark["target"]]
    raise RxvigilError("an id starts with T, R, E, A, M, N, # or *")


def parse(annotations: str, text: str, *, name: str, source: str) -> Standoff:
    """Parse the content of an `.ann` file about `text`. Errors name `source` and the line."""
    standoff = empty(name)
    ids: set[str] = set()
    references: dict[str, int] = {}
    for number, line in enumerate(annotations.removeprefix("\ufeff").split("\n"), 1):
        if not line.strip():
            continue
        try:
            id_, targets = _add_line(standoff, line.rstrip("\r"), text)
            if id_ in ids and id_ != "*":
                raise RxvigilError(f"{id_} is defined twice")
        except RxvigilError as error:
            raise RxvigilError(f"{source}, line {number}: {str(error).rstrip('.')}") from None
        ids.add(id_)
        references.update(dict.fromkeys(targets, number))
    for target, number in references.items():
        if target not in ids:
            raise RxvigilError(f"{source}, line {number}: it refers to an id that the file does not define")
    return standoff


def read(source: Path, files: Members, reading: Reading) -> list[Annotated]:
    """Read each `.ann` with the `.txt` beside it."""
    if source.suffix == ".ann" and source.with_suffix(".txt").is_file():
        files = {**files, PurePosixPath(source.with_suffix(".txt").name): on_disk(source.with_suffix(".txt"))}
    configs = {name: file.read().decode(errors="replace") for name, file in files.items() if name.name in CONFIGS}
    documents = []
    for name, file in files.items():
        if name.suffix == ".txt" and name.with_suffix(".ann") not in files:
            reading.notices["text files left out, having no .ann"] += 1
        if name.suffix in (".xmi", ".tsv", ".json", ".zip"):
            reading.notices["files left out, not being brat"] += 1
        if name.suffix != ".ann":
            continue
        if name.with_suffix(".txt") not in files:
            raise RxvigilError(f"{file.place}: its note, {name.stem}.txt, is not beside it.")
        # brat counts a byte-order mark as a character of the note.
        text, annotations = files[name.with_suffix(".txt")].text("utf-8"), file.text("utf-8")
        standoff = parse(annotations, text, name=str(name.with_suffix("")), source=file.place)
        above = {str(path): content for path, content in configs.items() if path.parent in name.parents}
        standoff["brat"] = {"ann": annotations, "configs": above}
        documents.append((text, standoff))
    return documents
