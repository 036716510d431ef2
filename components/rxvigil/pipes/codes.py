"""`rxvigil_codes`: adds the codes of a user's own MedDRA, ATC or RxNorm tables to findings and drugs."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.record import DRUG, FINDING, Code
from rxvigil.terminology.code_tables import MEDDRA, read_codes
from rxvigil.terminology.names import name_key

NAME, RECORD = "rxvigil_codes", "rxvigil_record"


class Coder(RulePipe):
    def __init__(self) -> None:
        self.set_rules([])

    def get_rules(self) -> list[Code]:
        return self._codes

    def set_rules(self, rules: list[Code]) -> None:
        self._codes = list({tuple(code.values()): code for code in rules}.values())
        self._by_name: dict[tuple[str, str], list[Code]] = {}
        for code in self._codes:
            label = FINDING if code["system"] == MEDDRA else DRUG
            self._by_name.setdefault((label, name_key(code["name"])), []).append(code)

    def _find(self, label: str, name: str | None) -> list[Code]:
        return self._by_name.get((label, name_key(name or "")), [])

    def __call__(self, doc: Doc) -> Doc:
        for span in doc.ents:
            if span.label_ == FINDING:
                codes = self._find(FINDING, span._.term) or self._find(FINDING, span.text)
            elif span.label_ == DRUG:
                codes = [code for name in span._.ingredients or [] for code in self._find(DRUG, name)]
                systems = {code["system"] for code in codes}
                codes += [code for code in self._find(DRUG, span.text) if code["system"] not in systems]
            else:
                continue
            span._.codes = codes
        return doc


def add_codes(nlp: Language, path: str | Path) -> None:
    """Have a pipeline give the codes of a table. A table that cannot be read leaves the pipeline as it was."""
    codes = read_codes(Path(path))
    if NAME not in nlp.component_names:
        nlp.add_pipe(NAME, before=RECORD if RECORD in nlp.component_names else None)
    coder: Coder = nlp.get_pipe(NAME)  # type: ignore[assignment]
    coder.set_rules([*coder.get_rules(), *codes])
