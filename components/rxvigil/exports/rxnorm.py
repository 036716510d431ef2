"""RxNorm codes from a user's release, for medications whose records have none."""

from collections.abc import Iterable, Iterator, Mapping

from rxvigil.exports.entries import Entry
from rxvigil.record import Code
from rxvigil.terminology.code_tables import RXNORM
from rxvigil.terminology.names import name_key


def with_rxnorm(entries: Iterable[Entry], ingredients: Mapping[str, str]) -> Iterator[Entry]:
    """`ingredients` holds each RXCUI by the `name_key` of its name."""
    for entry in entries:
        for medication in entry.record["medications"]:
            coded = {code["name"] for code in medication["codes"] if code["system"] == RXNORM}
            for name in medication["ingredients"]:
                if name not in coded and (code := ingredients.get(name_key(name))):
                    medication["codes"].append(Code(system=RXNORM, code=code, name=name))
        yield entry
