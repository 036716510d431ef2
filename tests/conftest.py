from pathlib import Path

import pytest
import spacy
from hypothesis import settings

import rxvigil

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def example_note():
    return (ROOT / "examples" / "note.txt").read_text("utf-8")


@pytest.fixture(scope="session")
def nlp():
    return rxvigil.load()


@pytest.fixture(scope="session")
def blank():
    """Makes a pipeline of the project's tokenizer and the named components."""

    def make(*names):
        nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "rxvigil.Tokenizer.v1"}}})
        for name in names:
            nlp.add_pipe(f"rxvigil_{name}")
        return nlp

    return make


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and cases beside the checkout, which is not distributed."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def rules(blank):
    """The components that run before the reader."""
    return blank("sentences", "sections", "terms")
