"""A trained reader to a whole pipeline: int8 encoder, and the rule components around it."""

from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from rxvigil.neural.export import export_network
from rxvigil.pipeline import COMPONENTS, READER


def assemble(trained: Path) -> Language:
    """The result starts from a new vocabulary, so it holds no word of the notes that were trained on."""
    source = spacy.load(trained)
    settings = source.config.interpolate()["components"][READER]
    model = {**settings["model"], "encoder": {"@architectures": "rxvigil.OnnxEncoder.v1"}}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": source.config["nlp"]["tokenizer"]}})
    for name in COMPONENTS:
        nlp.add_pipe(name, config={"window": settings["window"], "model": model} if name == READER else {})
    export_network(source.get_pipe(READER).model, nlp.get_pipe(READER).model)  # type: ignore[attr-defined]
    nlp.meta.update(
        name="rxvigil",
        version=version("rxvigil"),
        description="Medications, normalised dosing and adverse drug events from clinical notes",
        license="MIT",
        spacy_version=">=3.7.5,<3.9.0",
        requirements=[f"rxvigil>={version('rxvigil')}"],
    )
    return nlp
