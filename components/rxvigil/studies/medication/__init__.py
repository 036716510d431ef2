"""Which encoder best labels the concepts of medication statements, and how the rule grammar compares."""

from functools import partial

from rxvigil.studies.config import Section, StudyConfig
from rxvigil.studies.finetune import check_encoder
from rxvigil.studies.folds import grouped_folds
from rxvigil.studies.medication.methods import Rules, Tagger, apply_rules, apply_tagger
from rxvigil.studies.medication.notes import Data, read_notes
from rxvigil.studies.medication.report import Results, write_data_table, write_report
from rxvigil.studies.runs import Run


def run(config: StudyConfig) -> str:
    config.expect("data")
    data, study = config.section("data", Data), config.study
    methods: dict[str, Section] = config.methods({"rules": Rules, "encoder": Tagger})
    notes = read_notes(data)
    folds = grouped_folds([note.group for note in notes], study)
    run = Run(config, notes, folds)
    for name, method in methods.items():
        if isinstance(method, Tagger) and not run.has_results(name):
            check_encoder(method.encoder)
    write_data_table(run.folder, notes, folds, data.labels)
    results: Results = {name: {} for name in methods}
    for name, method in methods.items():
        for number, fold in enumerate(folds):
            for seed in study.seeds if isinstance(method, Tagger) else [study.seed]:
                if isinstance(method, Tagger):
                    folder = run.folder / "models" / name / f"fold{number}-seed{seed}"
                    compute = partial(apply_tagger, method, notes, fold, seed, folder)
                else:
                    compute = partial(apply_rules, notes, fold)
                results[name][number, seed] = run.result(name, number, seed, compute)
    return write_report(run.folder, notes, folds, data.labels, results, study.seed)
