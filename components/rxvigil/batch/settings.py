"""Which pipeline a run uses: loading it once a process, renewing it, and telling it from another."""

import gc
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from rxvigil.batch.sources import walk
from rxvigil.errors import RxvigilError
from rxvigil.pipeline import open_model
from rxvigil.pipes.codes import add_codes

PACKAGE = Path(__file__).parent.parent
MOST_NEW_STRINGS = 100_000


class Settings(NamedTuple):
    model: Path | None = None
    terms: tuple[Path, ...] = ()
    codes: tuple[Path, ...] = ()
    categories: tuple[Path, ...] = ()


class _Loaded(NamedTuple):
    nlp: Language
    strings: int
    stamps: list[tuple[Path, int, int]] | None


_loaded: dict[Settings, _Loaded] = {}


def open_pipeline(settings: Settings) -> Language:
    """This process's pipeline. A forked worker finds its parent's here.

    A spaCy vocabulary keeps every word and number that it has seen, so one that has grown is dropped and the pipeline
    loaded again; but not if its files have changed meanwhile, which would change the records halfway through a run.
    """
    loaded = _loaded.get(settings)
    if loaded and loaded.stamps is not None and len(loaded.nlp.vocab.strings) > loaded.strings + MOST_NEW_STRINGS:
        if loaded.stamps == _stamps(settings):
            loaded = None
        else:
            _loaded[settings] = loaded._replace(stamps=None)
    if loaded is None:
        if _loaded:
            _loaded.clear()
            gc.unfreeze()
            gc.collect()
        stamps = _stamps(settings)
        nlp = _load(settings)
        loaded = _loaded[settings] = _Loaded(nlp, len(nlp.vocab.strings), stamps)
    return loaded.nlp


def _load(settings: Settings) -> Language:
    nlp = open_model(settings.model)

    def pipe(name: str) -> Any:
        if name not in nlp.pipe_names:
            raise RxvigilError(f"{settings.model}: the pipeline has no {name}. Give the folder that the export wrote.")
        return nlp.get_pipe(name)

    pipe("rxvigil_record")
    for path in settings.terms:
        pipe("rxvigil_terms").add_terms(path)
    for path in settings.categories:
        pipe("rxvigil_categories").add_categories(path)
    for path in settings.codes:
        add_codes(nlp, path)
    return nlp


def _paths(settings: Settings) -> dict[str, tuple[Path, ...]]:
    """What the records depend on besides the notes, under the name by which users know it."""
    return {
        "release of rxvigil": (PACKAGE,),
        "--model": (settings.model,) if settings.model else (),
        "--terms": settings.terms,
        "--codes": settings.codes,
        "--categories": settings.categories,
    }


def _files(paths: tuple[Path, ...]) -> Iterator[Path]:
    for path in paths:
        files = walk(path) if path.is_dir() else [path]
        yield from (file for file in files if "__pycache__" not in file.parts and file.is_file())


def _stamps(settings: Settings) -> list[tuple[Path, int, int]] | None:
    """Each file's size and time, or None if one is a pipe, which cannot be read again."""
    paths = sum(_paths(settings).values(), ())
    if any(path.is_fifo() for path in paths):
        return None
    return [(file, (status := os.stat(file)).st_size, status.st_mtime_ns) for file in _files(paths)]


def fingerprint(settings: Settings) -> dict[str, str]:
    """A digest of each thing that the records depend on: of its content, so that moving it changes nothing."""
    digests = {}
    for name, paths in _paths(settings).items():
        digest = hashlib.sha256()
        for file in _files(paths):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        digests[name] = digest.hexdigest()
    return digests
