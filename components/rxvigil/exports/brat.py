"""Records as brat annotations with the training corpus's labels, so that corrected files train the reader."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from rxvigil.annotations.brat_writer import write_brat, write_file
from rxvigil.annotations.mentions import CAUSES, add_attribute, mention_standoff
from rxvigil.annotations.standoff import Standoff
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
    links = [(CAUSES, event["medication"], event["finding"]) for event in record["adverse_events"]]
    standoff = mention_standoff(name, record["medications"], record["findings"], links)
    sentences = defaultdict(list)
    for found in record["category_evidence"]:
        sentences[tuple(found["sentence"])].append(found["category"])
    for (start, end), categories in sentences.items():
        id_, sentence = f"T{len(standoff['spans']) + 1}", text[start:end]
        trimmed = [end - len(sentence.lstrip()), start + len(sentence.rstrip())]
        standoff["spans"].append({"id": id_, "label": "Sentence", "fragments": [trimmed]})
        for category in categories:
            add_attribute(standoff, category, id_)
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
