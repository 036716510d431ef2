"""A trained reader to a whole pipeline: int8 encoder, and the rule components around it."""

from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.language import Language

from rxvigil.annotations.examples import read_passages
from rxvigil.calibration import fit_weights
from rxvigil.neural.export import export_network
from rxvigil.pipeline import COMPONENTS, READER

CALIBRATED_THRESHOLD = 0.4


def assemble(trained: Path, dev: Path) -> Language:
    """The result has a new vocabulary, so it holds no word of the notes that were trained or calibrated on."""
    source = spacy.load(trained)
    settings = source.config.interpolate()["components"][READER]
    model = {**settings["model"], "encoder": {"@architectures": "rxvigil.OnnxEncoder.v1"}}
    configs = {READER: {"window": settings["window"], "model": model}}

    def build() -> Language:
        nlp = spacy.blank("en", config={"nlp": {"tokenizer": source.config["nlp"]["tokenizer"]}})
        for name in COMPONENTS:
            nlp.add_pipe(name, config=configs.get(name, {}))
        return nlp

    trial = build()
    export_network(source.get_pipe(READER).model, trial.get_pipe(READER).model)  # type: ignore[attr-defined]
    if weights := fit_weights(trial, read_passages(dev)):
        configs["rxvigil_events"] = {"threshold": CALIBRATED_THRESHOLD, "weights": weights}
    nlp = build()
    nlp.get_pipe(READER).model.from_bytes(trial.get_pipe(READER).model.to_bytes())  # type: ignore[attr-defined]
    nlp.meta.update(
        name="rxvigil",
        version=version("rxvigil"),
        description="Medications, normalised dosing and adverse drug events from clinical notes",
        license="MIT",
        spacy_version=">=3.7.5,<3.9.0",
        requirements=[f"rxvigil>={version('rxvigil')}"],
    )
    return nlp
