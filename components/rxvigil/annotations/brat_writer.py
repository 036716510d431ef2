"""Write brat standoff."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from rxvigil.annotations.brat import parse
from rxvigil.annotations.standoff import KINDS, Link, Standoff, TextBound, links, remarks
from rxvigil.errors import RxvigilError
from rxvigil.files import replacing

LINE = re.compile(r"[^\r\n]+")


def _word(label: str) -> str:
    return "_".join(label.split()) or "_"


def _one_line(value: str) -> str:
    return re.sub(r"[\t\r\n]", " ", value)


def _fragments(span: TextBound, text: str) -> list[list[int]]:
    """brat refuses a fragment that holds a line break."""
    pieces = []
    for start, end in span["fragments"]:
        pieces += [list(line.span()) for line in LINE.finditer(text, start, end)] or [[start, start]]
    return pieces


def _link(link: Link) -> str:
    head, arguments = _word(link["label"]), link["arguments"]
    if link["id"][0] == "E":
        head, arguments = f"{head}:{arguments[0][1]}", arguments[1:]
    return " ".join([head, *(f"{_word(role)}:{id_}" if role else id_ for role, id_ in arguments)])


def _lines(text: str, standoff: Standoff) -> Iterator[str]:
    for span in standoff["spans"]:
        fragments = _fragments(span, text)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        yield f"{span['id']}\t{_word(span['label'])} {offsets}\t" + " ".join(text[a:b] for a, b in fragments)
    for link in links(standoff):
        yield f"{link['id']}\t{_link(link)}"
    for remark in remarks(standoff):
        body = f"{_word(remark['label'])} {remark['target']} {_one_line(remark['value'] or '')}".rstrip()
        quoted = remark["text"] or remark["id"][0] in "N#"
        yield f"{remark['id']}\t{body}" + (f"\t{_one_line(remark['text'] or '')}" if quoted else "")


def is_unchanged(text: str, standoff: Standoff) -> bool:
    """Whether the annotations came from brat, and are still what their `.ann` said."""
    if "brat" not in standoff:
        return False
    try:
        original = dict(parse(standoff["brat"]["ann"], text, name="", source=""))
    except RxvigilError:
        return False
    return all(original[kind] == standoff.get(kind) for kind in KINDS)


def to_ann(text: str, standoff: Standoff) -> str:
    """The content of an `.ann` file. Unchanged annotations keep the order and spacing of their lines."""
    if is_unchanged(text, standoff):
        return standoff["brat"]["ann"]
    return "".join(f"{line}\n" for line in _lines(text, standoff))


def respelled(text: str, standoff: Standoff) -> int:
    """How many annotations brat's syntax cannot hold exactly: blanks in labels, line breaks in values or spans."""
    return (
        sum(_word(s["label"]) != s["label"] or _fragments(s, text) != s["fragments"] for s in standoff["spans"])
        + sum(_word(link["label"]) != link["label"] for link in links(standoff))
        + sum(_one_line(remark["value"] or "").strip() != (remark["value"] or "") for remark in remarks(standoff))
    )


def write_file(folder: Path, name: str, content: str) -> None:
    """Write `folder/name` with its line ends untouched. A name may hold folders, but cannot leave `folder`."""
    parts = PureWindowsPath(name)  # it knows both kinds of separator
    if parts.anchor or ".." in parts.parts or "\0" in name:
        raise RxvigilError(f"{name!r} cannot be the name of a file inside {folder}.")
    with replacing(folder / name) as scratch:
        scratch.write_bytes(content.encode())


def write_brat(folder: Path, name: str, text: str, standoff: Standoff) -> None:
    """Write `name.txt` and `name.ann` under `folder`."""
    write_file(folder, f"{name}.txt", text)
    write_file(folder, f"{name}.ann", to_ann(text, standoff))


def configuration(standoffs: Iterable[Standoff]) -> str:
    """An `annotation.conf` that allows every label, role and value in use."""
    entities: set[str] = set()
    relations = {"<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"}
    roles: dict[str, set[str]] = defaultdict(set)
    values: dict[str, set[str]] = defaultdict(set)
    for standoff in standoffs:
        entities.update(_word(span["label"]) for span in standoff["spans"])
        for link in standoff["relations"]:
            ends = ", ".join(f"{_word(role)}:<ANY>" for role, _ in link["arguments"])
            relations.add(f"{_word(link['label'])}\t{ends}")
        for link in standoff["equivalences"]:
            relations.add(f"{_word(link['label'])}\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive")
        for link in standoff["events"]:
            roles[_word(link["label"])].update(f"{_word(role)}*:<ANY>" for role, _ in link["arguments"][1:])
        for remark in standoff["attributes"]:
            values[_word(remark["label"])].update([re.sub(r"[\s,|]+", "_", remark["value"])] if remark["value"] else [])
    sections = {
        "entities": entities - roles.keys(),
        "relations": relations,
        "events": {f"{label}\t{', '.join(sorted(own))}".rstrip() for label, own in roles.items()},
        "attributes": {
            f"{label}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(own))}" if own else "") for label, own in values.items()
        },
    }
    return "\n".join("\n".join([f"[{title}]", *sorted(lines), ""]) for title, lines in sections.items())
