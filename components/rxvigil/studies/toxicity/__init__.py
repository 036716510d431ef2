"""Rules, classical models, encoders or a language model: which best finds the toxicity categories of a sentence."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from rxvigil.errors import RxvigilError
from rxvigil.pipes.categories.definition import read_definitions
from rxvigil.pipes.llm.prompts import Topic, read_topics
from rxvigil.studies.blank import blank
from rxvigil.studies.config import Section, Study, StudyConfig
from rxvigil.studies.folds import Fold
from rxvigil.studies.runs import Run
from rxvigil.studies.toxicity.classical import ClassicalMethod
from rxvigil.studies.toxicity.method import Method, RuleMethod, Trainable, Training
from rxvigil.studies.toxicity.prompting import Memory, PromptMethod
from rxvigil.studies.toxicity.report import Outcome, Outcomes, Report
from rxvigil.studies.toxicity.sentences import Sentence, read_sentences
from rxvigil.studies.toxicity.settings import METHODS, Data, FineTuned, Forest, Logistic, Save, Seeded, Svm, ZeroShot
from rxvigil.studies.toxicity.splits import make_folds, sample_folds

# No stored result depends on these. `methods` is [save]'s, and the sentences at `path` have their own digest.
FREE_SETTINGS = ("runs", "host", "timeout", "retries", "methods", "path")


def run(config: StudyConfig) -> str:
    config.expect("data", "save")
    data, study, settings = config.section("data", Data), config.study, config.methods(METHODS)
    known = read_topics(data.files)
    categories = list(dict.fromkeys(data.categories or known))
    methods = _methods(config, settings, data, categories, known)
    saving = _to_save(config, methods)

    sentences = read_sentences(data, categories)
    folds = make_folds(sentences, study)
    sample = sample_folds(sentences, folds, data.llm_sample, study.seed) if data.llm_sample else folds
    definitions = [read_definitions(Path(file)) for file in data.files]
    run = Run(config, [*sentences, *definitions], folds, FREE_SETTINGS)
    for name, method in methods.items():
        if name in saving or not run.has_results(name):
            method.check()

    report = Report(run.folder, sentences, categories)
    report.write_data(folds)
    own_folds = {name: sample if isinstance(method, PromptMethod) else folds for name, method in methods.items()}
    outcomes = {
        name: _outcomes(run, name, method, sentences, own_folds[name], _seeds(settings[name], study))
        for name, method in methods.items()
    }
    tables = []
    if whole := {name: each for name, each in outcomes.items() if own_folds[name] == folds}:
        tables.append(report.write_scores("", whole, folds))
    if len(whole) < len(outcomes):
        tables.append(report.write_scores("sample_", outcomes, sample))
    tables.append(report.write_runs(outcomes))

    for name, method in saving.items():
        _save(method, sentences, own_folds[name], study.seed, run.folder / "models" / name)
    return "\n\n".join(tables)


def _methods(
    config: StudyConfig, settings: Mapping[str, Section], data: Data, categories: list[str], known: Mapping[str, Topic]
) -> dict[str, Method]:
    memory: Memory = {}
    methods: dict[str, Method] = {}
    for name, own in settings.items():
        if isinstance(own, Logistic | Svm | Forest):
            methods[name] = ClassicalMethod(own, categories)
        elif isinstance(own, FineTuned):
            from rxvigil.studies.toxicity.encoders import EncoderMethod  # torch is slow to import

            methods[name] = EncoderMethod(own, categories)
        elif undefined := [category for category in categories if category not in known]:
            raise RxvigilError(
                f"{config.path}: [methods.{name}] needs the keywords of {undefined[0]}. Name its file in [data] files."
            )
        elif isinstance(own, ZeroShot):
            methods[name] = PromptMethod(own, {category: known[category] for category in categories}, memory)
        else:
            methods[name] = RuleMethod(categories, data.files)
    return methods


def _to_save(config: StudyConfig, methods: Mapping[str, Method]) -> dict[str, Trainable]:
    trainable = {name: method for name, method in methods.items() if isinstance(method, Trainable)}
    names = config.section("save", Save).methods
    if wrong := [name for name in names if name not in trainable]:
        raise RxvigilError(f"{config.path}: [save] methods: {wrong[0]} is not a trained method of this run.")
    return {name: trainable[name] for name in names}


def _seeds(settings: Section, study: Study) -> range:
    return range(study.seed, study.seed + ((settings.runs or study.runs) if isinstance(settings, Seeded) else 1))


def _outcomes(
    run: Run, name: str, method: Method, sentences: Sequence[Sentence], folds: Sequence[Fold], seeds: range
) -> Outcomes:
    """A method gets the training sentences with their labels, and of the test sentences only the text."""
    outcomes = [[Outcome() for _ in seeds] for _ in folds]
    # A category's folds come together, so that a language model's server keeps its instructions cached.
    for part, seed, (number, fold) in product(method.parts, seeds, enumerate(folds)):
        training = Training([sentences[i] for i in fold.fit], [sentences[i] for i in fold.validation])
        compute = partial(method.predict, training, [sentences[i].text for i in fold.test], part, seed)
        result = run.result(name, number, seed, compute, part[0] if len(part) == 1 else "")
        outcomes[number][seeds.index(seed)].add(result, fold.test)
    return outcomes


def _save(method: Trainable, sentences: Sequence[Sentence], folds: Sequence[Fold], seed: int, folder: Path) -> None:
    """Learns once more, from every fold. An encoder keeps its last epoch, since nothing is left to choose one by."""
    used = sorted({i for fold in folds for part in fold for i in part})
    nlp = blank()
    method.add_to(nlp, Training([sentences[i] for i in used], []), seed)
    folder.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder)
    print(f"Saved {folder}", file=sys.stderr)
