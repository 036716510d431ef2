import re

import pytest

MENTION = re.compile(r"\[([^\]]+)\]|\{([^}|]+)\|?([^}]*)\}")


@pytest.fixture(scope="session")
def marked():
    """Runs a pipeline on text whose mentions are given: `[finding]`, `{drug}` or `{drug|status action}`."""

    def run(nlp, markup, prepare=None):
        text, places = "", []
        for i, part in enumerate(pieces := MENTION.split(markup)):
            if part and i % 4 in (1, 2):
                places.append((len(text), len(text) + len(part), pieces[i + 1].split() if i % 4 == 2 else None))
            text += part if part and i % 4 != 3 else ""
        doc = nlp.make_doc(text)
        doc.ents = [doc.char_span(start, end, "FINDING" if said is None else "DRUG") for start, end, said in places]
        for span, (_, _, said) in zip(doc.ents, places, strict=True):
            if said is not None:
                span._.status, span._.action = [*(said or ["active"]), None][:2]
        if prepare:
            prepare(doc)
        return nlp(doc)

    return run
