"""The IS-A hierarchy of a SNOMED CT release in RF2."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from rxvigil.archives import Member, Members, members
from rxvigil.errors import RxvigilError

IS_A = 116680003
UNPUBLISHED = 99999999  # rows that are still being authored have no effectiveTime
Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Hierarchy:
    """`children[i]` IS-A `parents[i]`. Ids have at most 18 digits, so 64 bits hold them exactly."""

    children: Ids
    parents: Ids
    inactive: Ids


def _files(files: Members, component: str) -> list[Member]:
    """Each package's Snapshot, or its Full file where it has none. Stated and concrete-value files do not match."""
    pattern = re.compile(rf"x?sct2_{component}_[^_]*(Snapshot|Full).*\.txt", re.IGNORECASE)
    names = {name.name.lower(): file for name, file in files.items() if pattern.fullmatch(name.name)}
    return [file for name, file in names.items() if "full" not in name or name.replace("full", "snapshot") not in names]


def _table(file: Member, columns: list[str]) -> pa.Table:
    try:
        with file.open() as stream:
            table = csv.read_csv(
                stream,
                csv.ReadOptions(use_threads=False),
                csv.ParseOptions(delimiter="\t", quote_char=False),
                csv.ConvertOptions(include_columns=columns, column_types=dict.fromkeys(columns, pa.int64())),
            )
    except pa.ArrowException as error:
        row = re.search(r"Row #(\d+)", str(error))
        raise RxvigilError(
            f"{file.place}{f', line {row[1]}' if row else ''}: expected RF2, with tabs between the columns and "
            f"whole numbers in {', '.join(columns)}. Use the file as it was released."
        ) from None
    if empty := [name for name in columns if name != "effectiveTime" and table[name].null_count]:
        raise RxvigilError(f"{file.place}: a row has no {empty[0]}. Use the file as it was released.")
    return table


def _latest(files: list[Member], *columns: str) -> list[Ids]:
    """The named columns of each id's latest row."""
    names = list(dict.fromkeys(["id", "effectiveTime", *columns]))
    table = pa.concat_tables([_table(file, names) for file in files])
    ids = table["id"].to_numpy()
    order = np.lexsort((table["effectiveTime"].fill_null(UNPUBLISHED).to_numpy(), ids))
    latest = order[np.diff(ids[order], append=-1) != 0]
    return [table[name].to_numpy()[latest] for name in columns]


def read_release(release: Path) -> Hierarchy:
    """Read a folder or a zip. An extension that lies beside its base release is merged with it."""
    with members(release) as files:
        concept_files, relationship_files = _files(files, "Concept"), _files(files, "Relationship")
        if not relationship_files:
            raise RxvigilError(
                f"{release}: there is no sct2_Relationship_Snapshot or sct2_Relationship_Full file here. "
                "Give the folder or zip of an RF2 release; a Delta holds only changes."
            )
        inactive = np.empty(0, np.int64)
        if concept_files:
            concepts, active = _latest(concept_files, "id", "active")
            inactive = concepts[active == 0]
        active, kinds, children, parents = _latest(relationship_files, "active", "typeId", "sourceId", "destinationId")
    kept = (active == 1) & (kinds == IS_A)
    children, parents = children[kept], parents[kept]
    kept = ~np.isin(children, inactive) & ~np.isin(parents, inactive)
    return Hierarchy(children[kept], parents[kept], inactive)
