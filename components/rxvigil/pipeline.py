"""The shipped pipeline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy import util
from spacy.language import Language
from spacy.vocab import Vocab

from rxvigil.errors import RxvigilError
from rxvigil.pipes import factories  # noqa: F401  (registers the components and the `._` attributes)

MODEL = Path(__file__).parent / "model"
READER = "rxvigil_reader"
COMPONENTS = (
    "rxvigil_sentences",
    "rxvigil_sections",
    "rxvigil_terms",
    READER,
    "rxvigil_ingredients",
    "rxvigil_dosing",
    "rxvigil_actions",
    "rxvigil_context",
    "rxvigil_grades",
    "rxvigil_categories",
    "rxvigil_events",
    "rxvigil_course",
    "rxvigil_concepts",
    "rxvigil_record",
)


def load(
    *,
    vocab: Vocab | bool = True,
    disable: str | Iterable[str] = (),
    enable: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    config: dict[str, Any] | None = None,
) -> Language:
    """Load the shipped pipeline. The arguments are those of `spacy.load`, which calls this for "rxvigil"."""
    nlp = util.load_model_from_config(
        util.load_config(MODEL / "config.cfg", overrides=util.dict_to_dot(config or {}, for_overrides=True)),
        meta=util.load_meta(MODEL / "meta.json"),
        vocab=vocab,
        disable=disable,
        enable=enable,
        exclude=exclude,
    )
    # Only the reader has files here: each rule component starts with the rules beside its code.
    if READER in nlp.component_names:
        nlp.get_pipe(READER).from_disk(MODEL / READER)  # type: ignore[attr-defined]
    return nlp


def open_model(path: Path | None) -> Language:
    """The shipped pipeline, or a saved one."""
    if path is None:
        return load()
    if not (path / "config.cfg").is_file():
        raise RxvigilError(f"{path}: not a saved pipeline, since it has no config.cfg.")
    try:
        return util.load_model(path)
    except (ImportError, RegistryError):
        raise RxvigilError(
            f"{path}: this pipeline needs code that is not installed. "
            "A reader that was not exported needs: pip install 'rxvigil[train]'"
        ) from None
