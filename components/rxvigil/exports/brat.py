"""Records as brat annotations with the training corpus's labels, so that corrected files train the reader."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from rxvigil.annotations.brat_writer import write_brat, write_file
from rxvigil.annotations.standoff import Link, Remark, Standoff, TextBound, empty
from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry, id_text
from rxvigil.record import ACTIONS, FLAGS, STATUSES, Record

# What some system's file names cannot hold, a leading dot, which would hide the file, and `~`, which marks repeats.
UNFIT = re.compile(r'[\x00-\x1f/\\:*?"<>|%~]|^\.')
LONGEST_NAME = 200  # bytes, which leaves room for the suffixes
CONFIGURATION = f"""\
[entities]
Drug
Finding
Sentence

[relations]
Causes\tArg1:Drug, Arg2:Finding
<OVERLAP>\tArg1:Sentence, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
Status\tArg:Drug, Value:{"|".join(STATUSES)}
Action\tArg:Drug, Value:{"|".join(ACTIONS)}
"""


def to_standoff(record: Record, text: str, name: str) -> Standoff:
    standoff = empty(name)
    spans, attributes = standoff["spans"], standoff["attributes"]

    def mark(label: str, start: int, end: int, values: Iterable[tuple[str, str | None]]) -> str:
        target = f"T{len(spans) + 1}"
        spans.append(TextBound(id=target, label=label, fragments=[[start, end]]))
        for attribute, value in values:
            attributes.append(
                Remark(id=f"A{len(attributes) + 1}", label=attribute, target=target, value=value, text=None)
            )
        return target

    drugs, findings = [], []
    for drug in record["medications"]:
        given = ("Status", drug["status"]), ("Action", drug["action"])
        drugs.append(mark("Drug", drug["start"], drug["end"], (pair for pair in given if pair[1])))
    for finding in record["findings"]:
        flags = ((flag.title(), None) for flag in FLAGS if finding.get(flag))
        findings.append(mark("Finding", finding["start"], finding["end"], flags))
    for number, event in enumerate(record["adverse_events"], 1):
        arguments = [["Arg1", drugs[event["medication"]]], ["Arg2", findings[event["finding"]]]]
        standoff["relations"].append(Link(id=f"R{number}", label="Causes", arguments=arguments))
    sentences = defaultdict(list)
    for found in record["category_evidence"]:
        sentences[tuple(found["sentence"])].append((found["category"], None))
    for (start, end), categories in sentences.items():
        sentence = text[start:end]
        mark("Sentence", end - len(sentence.lstrip()), start + len(sentence.rstrip()), categories)
    return standoff


def configuration(categories: Iterable[str]) -> str:
    flags = [f"{flag.title()}\tArg:Finding\n" for flag in FLAGS]
    return "".join([CONFIGURATION, *flags, *(f"{name}\tArg:Sentence\n" for name in sorted(categories))])


def _file_name(id_: object, used: Counter[str]) -> str:
    """Ids that repeat, or that differ only in case, which some file systems ignore, get `~2`, `~3`..."""
    name = UNFIT.sub(lambda found: f"%{ord(found[0]):02X}", id_text(id_) or "note")
    name = name.encode()[:LONGEST_NAME].decode(errors="ignore")
    used[name.casefold()] += 1
    return name if used[name.casefold()] == 1 else f"{name}~{used[name.casefold()]}"


def check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise RxvigilError(f"{folder}: brat needs a new or empty folder, so that no corrections are overwritten.")


def write_folder(entries: Iterable[Entry], folder: Path) -> None:
    """A `.txt` and an `.ann` for each note, and `annotation.conf`. None appears until all are written."""
    used: Counter[str] = Counter()
    categories: set[str] = set()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".part-", dir=folder) as scratch:
        for record, text in entries:
            name = _file_name(record["id"], used)
            write_brat(Path(scratch), name, text or "", to_standoff(record, text or "", name))
            categories.update(record["categories"])
        write_file(Path(scratch), "annotation.conf", configuration(categories))
        check_folder(folder)
        for path in Path(scratch).iterdir():
            path.rename(folder / path.name)
