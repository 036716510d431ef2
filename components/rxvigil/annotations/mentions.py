"""A record's drugs, findings and links as standoff, under the names that training reads."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rxvigil.annotations.standoff import Standoff, empty
from rxvigil.record import FLAGS

CAUSES = "Causes"


def add_attribute(standoff: Standoff, label: str, target: str, value: str | None = None) -> None:
    id_ = f"A{len(standoff['attributes']) + 1}"
    standoff["attributes"].append({"id": id_, "label": label, "target": target, "value": value, "text": None})


def mention_standoff(
    name: str,
    medications: Sequence[Mapping[str, Any]],
    findings: Sequence[Mapping[str, Any]],
    links: Iterable[tuple[str, int, int]],
) -> Standoff:
    """Mentions have the record's fields. A link is a relation's label, a medication's index and a finding's."""
    standoff = empty(name)
    for label, mentions in (("Drug", medications), ("Finding", findings)):
        for mention in mentions:
            id_ = f"T{len(standoff['spans']) + 1}"
            standoff["spans"].append({"id": id_, "label": label, "fragments": [[mention["start"], mention["end"]]]})
            for field in filter(mention.get, ("status", "action", *FLAGS)):
                add_attribute(standoff, field.title(), id_, None if field in FLAGS else mention[field])
    for number, (label, drug, finding) in enumerate(links, 1):
        arguments = [["Arg1", f"T{drug + 1}"], ["Arg2", f"T{len(medications) + finding + 1}"]]
        standoff["relations"].append({"id": f"R{number}", "label": label, "arguments": arguments})
    return standoff
