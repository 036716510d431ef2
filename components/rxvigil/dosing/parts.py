"""A reading's phrases as the concepts of a medication statement: numbers, units, forms, routes and times."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rxvigil.dosing.compose import Reading
from rxvigil.dosing.lexer import Atom
from rxvigil.dosing.phrases import Amount, Rate, counted_as

# Words at a phrase's start that only lead up to it.
LEADING = ("for", "lasting", "at", "on", "in", "the", "time_word")
PLAIN_TIMES = (
    "clock_time",
    "clock_times",
    "by_date",
    "days_a_week",
    "stage",
    "possible_time",
    "cycle_days",
    "cycle_length",
    "other_days",
    "except_days",
    "count",
    "on_and_off",
)


class Part(NamedTuple):
    """`meaning` is a number's value, or else a normalised spelling, such as `oral` or `2/1 d`."""

    label: str
    predicate: str
    start: int
    end: int
    meaning: str | float


def _rate_name(rate: Rate) -> str:
    times, period = ("-".join(f"{n:g}" for n in pair if n) for pair in (rate[:2], rate[2:4]))
    return f"{times}/{period} {rate.period_unit}"


def _time(phrase: Atom, meaning: str) -> Part:
    first = next((atom for atom in phrase.parts if atom.kind not in LEADING), phrase)
    return Part("TIM", "doseTiming", first.start, phrase.end, meaning)


def _quantity(atoms: Sequence[Atom], amount: Amount, predicate: str) -> Iterator[Part]:
    """Numbers and units. A unit runs on over what it is per: `100` `u/10ml`."""
    for i, atom in enumerate(atoms):
        if atom.kind == "number":
            yield Part(
                "DEC", predicate, atom.start, atom.end, atom.value if len(amount.values) > 1 else amount.values[0]
            )
        elif atom.kind == "slashed":
            yield from (Part("DEC", predicate, n.start, n.end, n.value) for n in atom.parts)
        elif atom.kind == "counted":
            yield Part("UNI", "doseForm", atom.start, atom.end, counted_as(atom.value)[0])
        elif atom.kind == "unit":
            is_ratio = amount.per is not None or "/" in (amount.unit or "")
            if is_ratio and not any(other.kind in ("to", "dash") for other in atoms[i:]):
                per = f"/{amount.per['unit']}" if amount.per and amount.unit else ""
                yield Part("MEAS", predicate, atom.start, atoms[-1].end, (amount.unit or atom.value) + per)
                return
            yield Part("MEAS", predicate, atom.start, atom.end, atom.value)


def _is_taken(amount: Amount, reading: Reading) -> bool:
    """Whether an amount is in a dosage, unlike a diluent's volume or a dose that was replaced."""
    doses = [dose for d in reading.dosing["dosages"] for dose in (d["dose"], d["daily_total"]) if dose]
    return any(dose["value"] in amount.values or (amount.counted and dose["unit"] != amount.unit) for dose in doses)


def _dose_times(phrase: Atom) -> Iterator[Part]:
    amount, rate = phrase.value
    at = next(i for i, atom in enumerate(phrase.parts) if atom.kind == "times")
    times = phrase.parts[at + 1]
    yield from _quantity([*phrase.parts[:at], *phrase.parts[at + 2 :]], amount, "doseQuantity")
    yield Part("TIM", "doseTiming", times.start, times.end, _rate_name(rate))


def _with_wordings_joined(phrases: Sequence[Atom]) -> list[Atom]:
    """Thai writes some times as one word with a neighbour: `เวลาปวด`, and `กินทุกวัน` where the route is already named."""
    joined: list[Atom] = []
    has_route = any(phrase.kind == "route" for phrase in phrases)
    for phrase in phrases:
        last = joined[-1] if joined and joined[-1].end == phrase.start else None
        if last and (last.kind, phrase.kind) == ("prn", "indication"):
            joined[-1] = last._replace(end=phrase.end, parts=())
        elif last and has_route and last.kind == "usual_route" and phrase.kind in ("rate", "days", "timing"):
            joined[-1] = phrase._replace(start=last.start, parts=(last, *phrase.parts))
        else:
            joined.append(phrase)
    return joined


def parts(reading: Reading) -> list[Part]:
    dosing = reading.dosing
    found: list[Part] = []
    strength = dosing["strength"]["values"] if dosing["strength"] else None
    for phrase in _with_wordings_joined(reading.phrases):
        kind, value, start, end, atoms = phrase
        if kind in ("amount", "bare", "day_pattern"):
            if not value.counted and kind != "day_pattern" and value.values == strength:
                found += _quantity(atoms, value, "value")
                strength = None
            elif _is_taken(value, reading):
                found += _quantity(atoms, value, "doseQuantity")
        elif kind == "dose_times":
            found += _dose_times(phrase)
        elif kind in ("rate", "per_period"):
            every_day = [(atom.kind, atom.value) for atom in atoms[-2:]] == [("every", ""), ("period", "d")]
            found.append(_time(phrase, "every day" if every_day else _rate_name(value)))
        elif kind in ("timing", "days"):
            found.append(_time(phrase, " ".join(code.rstrip("*") for code in value)))
        elif kind in ("prn", "duration", *PLAIN_TIMES):
            found.append(_time(phrase, "as needed" if kind == "prn" else ""))
        elif kind in ("form", "counted"):
            found.append(Part("UNI", "doseForm", start, end, value if kind == "form" else counted_as(value)[0]))
        elif kind in ("route", "usual_route", "site", "eye") and value.rpartition("|")[2] == dosing["route"]:
            found.append(Part("ROU", "doseRoute", start, end, value.rpartition("|")[2]))
    return found
