"""What annotations say in the labels that training and scoring know: drugs, findings, their attributes and links."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from rxvigil.annotations.standoff import Remark, Standoff, extent, qualifiers
from rxvigil.errors import RxvigilError
from rxvigil.record import ACTIONS, DRUG, FINDING, FLAGS, STATUSES

LINK, REJECTED_LINK, UNREVIEWED = "causes", "notcauses", "unreviewed"
SENTENCE = "SENTENCE"
RENAME = "`rxvigil convert` renames labels with --labels, and picks an INCEpTION feature with --feature."
YES, NO = "yes", "no"
SPELLINGS = dict.fromkeys(("true", "y", "1"), YES) | dict.fromkeys(("false", "n", "0", "none"), NO)
ALLOWED: dict[str, dict[str, tuple[str, ...]]] = {
    DRUG: {"status": STATUSES, "action": ACTIONS},
    FINDING: dict.fromkeys(FLAGS, (YES, NO)),
}


class Stated(NamedTuple):
    """By span id: the drugs and findings, and the attributes that are set. A link is a label, a drug and a finding."""

    labels: dict[str, str]
    values: dict[str, dict[str, str]]
    links: list[tuple[str, str, str]]


def value_of(attribute: Remark) -> str:
    """`Not taken` is `not_taken`. A flag is `yes` or `no` however it is spelt, as in a text feature or a tagset."""
    value = re.sub(r"[\s-]+", "_", (attribute["value"] or YES).strip().lower())
    return YES if value == attribute["label"].lower() else SPELLINGS.get(value, value)


def is_partly_reviewed(standoff: Standoff) -> bool:
    return any(attribute["label"].lower() == UNREVIEWED for attribute in standoff["attributes"])


def unknown_values(standoff: Standoff) -> list[Remark]:
    """The statuses, actions and flags whose value is not the record's."""
    allowed = {span["id"]: ALLOWED.get(span["label"].upper(), {}) for span in standoff["spans"]}
    return [
        attribute
        for attribute in qualifiers(standoff)
        if (choices := allowed.get(attribute["target"], {}).get(attribute["label"].lower()))
        and value_of(attribute) not in (NO, *choices)
    ]


def _refuse_unknown_values(standoff: Standoff) -> None:
    for attribute in unknown_values(standoff):
        span = next(span for span in standoff["spans"] if span["id"] == attribute["target"])
        name = attribute["label"].lower()
        raise RxvigilError(
            f"{standoff['name']}: the {name} of {span['id']} is not one of "
            f"{', '.join(ALLOWED[span['label'].upper()][name])} (at character {extent(span)[0]}). "
            "`rxvigil convert` lists such values, and its --labels table renames them."
        )


def stated(standoff: Standoff, dropped: Counter[str]) -> Stated:
    """Count in `dropped` whatever has no place in the scheme."""
    _refuse_unknown_values(standoff)
    labels = {}
    for span in standoff["spans"]:
        if (label := span["label"].upper()) in ALLOWED:
            labels[span["id"]] = label
        elif label != SENTENCE:
            dropped[f"spans labelled {span['label']}"] += 1

    values: dict[str, dict[str, str]] = {id_: {} for id_ in labels}
    others: dict[str, list[str]] = defaultdict(list)
    for attribute in qualifiers(standoff):
        id_, name, value = attribute["target"], attribute["label"].lower(), value_of(attribute)
        if value == NO or name == UNREVIEWED:
            continue
        if id_ in labels and name in ALLOWED[labels[id_]]:
            values[id_][name] = value
        else:
            others[id_].append(attribute["label"])
    for id_, own in values.items():
        dropped.update(f"{name} attributes of {labels[id_].lower()}s" for name in others[id_])
        if "action" in own and "status" not in own:  # a drug with no status is one whose use was not annotated
            dropped["actions of drugs with no status"] += 1
            own.clear()

    links = []
    for relation in standoff["relations"]:
        ends = {labels[id_]: id_ for _, id_ in relation["arguments"] if id_ in labels}
        if (label := relation["label"].lower()) not in (LINK, REJECTED_LINK):
            dropped[f"relations labelled {relation['label']}"] += 1
        elif len(ends) != 2:
            dropped["links that do not join a drug and a finding"] += 1
        elif "negated" in map(str.lower, others[relation["id"]]):
            dropped["negated links"] += 1
        else:
            links.append((label, ends[DRUG], ends[FINDING]))
    return Stated(labels, values, links)
