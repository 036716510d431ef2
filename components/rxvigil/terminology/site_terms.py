"""A site's own drug names: a two-column table, or an RxNorm release."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rxvigil.errors import RxvigilError
from rxvigil.tables import read_cells
from rxvigil.terminology.drugs import WORD, DrugLexicon, Term
from rxvigil.terminology.names import name_key

HEADER = re.compile(r"^(?:active |drug )?(?:ingredient|generic|substance)(?:s|\(s\)| names?)?$", re.IGNORECASE)
BETWEEN_INGREDIENTS = re.compile(r"[+/;|,]| and ")


def is_release(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".rrf"


def ingredient_codes(release: Path) -> dict[str, str]:
    """The RXCUI of each ingredient, by the key of its name."""
    rows = _rrf(release if release.is_dir() else release.parent, "RXNCONSO.RRF", 18)
    return {name_key(row[14]): row[0] for row in rows if row[12] == "IN"}


def read_terms(path: Path, lexicon: DrugLexicon) -> list[Term]:
    """Read either kind of source. Ingredients that `lexicon` lists are given as it spells them."""
    terms = []
    for term in _release(path, lexicon) if is_release(path) else _table(path):
        names = (known for name in term.ingredients for known in lexicon.listed(name_key(name)) or [name])
        terms.append(term._replace(ingredients=list(dict.fromkeys(names))))
    return terms


def _table(path: Path) -> Iterator[Term]:
    rows = list(read_cells(path))
    columns = headed = [0, 1]
    for at, (_, cells) in enumerate(rows[:10]):
        named = [i for i, cell in enumerate(cells) if cell]
        marked = [i for i in named if HEADER.search(cells[i].replace("_", " "))]
        if marked and len(named) > 1:
            columns = [next(i for i in named if i != marked[-1]), marked[-1]]
            headed, rows = named, rows[at + 1 :]
            break
    if not rows:
        raise RxvigilError(f"{path}: the table has no names. Each row needs a name and its ingredients.")
    seen: dict[str, tuple[int, list[str]]] = {}
    for line, cells in rows:
        if len(cells) <= max(columns) or any(cell for i, cell in enumerate(cells) if i not in headed):
            raise RxvigilError(f"{path}, line {line}: expected two columns, a name and its ingredients joined by '+'.")
        name, listed = (cells[i] for i in columns)
        if not re.search(r"[^\W\d_]", name):
            raise RxvigilError(f"{path}, line {line}: the name is empty or has no letters.")
        ingredients = [part.strip() for part in BETWEEN_INGREDIENTS.split(listed.lower()) if part.strip()]
        first_line, first = seen.setdefault(name_key(name), (line, ingredients))
        if first != ingredients:
            raise RxvigilError(f"{path}, line {line}: line {first_line} gives this name other ingredients.")
        yield Term(name, ingredients)


def _rrf(folder: Path, name: str, width: int) -> Iterator[list[str]]:
    path = next((found for found in sorted(folder.rglob("*")) if found.name.upper() == name), None)
    if path is None:
        raise RxvigilError(f"{folder}: no {name} here. Give the folder of an unpacked RxNorm release.")
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if b"|RXNORM|" in line:
                fields = line.decode("utf-8-sig", "replace").split("|")
                if len(fields) < width:
                    raise RxvigilError(f"{path}, line {number}: expected {width} fields separated by '|'.")
                yield fields


def _release(path: Path, lexicon: DrugLexicon) -> Iterator[Term]:
    """The ingredient and brand names that `lexicon` lacks.

    RxNorm also names foods, allergens and brands that are plain words, so each counts only in a drug's context.
    """
    folder = path if path.is_dir() else path.parent
    concepts = {
        row[0]: (row[12], row[14]) for row in _rrf(folder, "RXNCONSO.RRF", 18) if row[12] in ("IN", "PIN", "BN")
    }
    if not concepts:
        raise RxvigilError(f"{folder}: RXNCONSO.RRF holds no RxNorm ingredient or brand names.")
    ingredients = defaultdict(set, {cui: {name.lower()} for cui, (kind, name) in concepts.items() if kind == "IN"})
    for row in _rrf(folder, "RXNREL.RRF", 16):
        # A row says that its second concept is the RELA of its first.
        if row[7] in ("tradename_of", "form_of") and row[0] in concepts and row[4] in concepts:
            (kind, name), product = concepts[row[0]], row[4]
            if kind == "IN" and concepts[product][0] != "IN":
                ingredients[product].add(name.lower())
    for cui, (_, name) in concepts.items():
        if lexicon.listed(name_key(name)) is None:
            yield Term(name, sorted(ingredients[cui]), WORD)
