import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("sklearn")

from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Study, StudyConfig
from rxvigil.studies.folds import grouped_folds
from rxvigil.studies.runs import Run

CONFIG = '[study]\nkind = "toxicity"\n[methods]\n[methods.a]\nc = 1\n'
DATA = [("a private sentence", True), ("another", False)]


def study(**values):
    return Study(kind="toxicity", output="out", **values)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), max_size=40), st.integers(1, 5), st.integers(0, 9))
def test_folds_never_divide_a_group_and_test_everything_once(items, count, seed):
    groups, labels = [group for group, _ in items], [label for _, label in items]
    if len(set(groups)) < max(count, 2):
        with pytest.raises(RxvigilError, match="too few"):
            grouped_folds(groups, study(folds=count), labels)
        return
    folds = grouped_folds(groups, study(folds=count, seed=seed), labels)
    assert len(folds) == count
    for fold in folds:
        assert fold.fit
        assert fold.test
        assert sorted(fold.train + fold.test) == list(range(len(items)))
        assert sum(len({groups[i] for i in side}) for side in fold) == len(set(groups))
    if count > 1:
        assert sorted(i for fold in folds for i in fold.test) == list(range(len(items)))


def test_folds_follow_the_seed_and_spread_a_rare_label():
    groups, labels = [f"n{i // 2}" for i in range(100)], [i < 10 for i in range(100)]
    folds = grouped_folds(groups, study(), labels)
    assert folds == grouped_folds(groups, study(), labels) != grouped_folds(groups, study(seed=1), labels)
    assert [sum(labels[i] for i in fold.test) for fold in folds] == [2] * 5


def test_a_single_split_has_the_stated_shares():
    (fold,) = grouped_folds(range(90), study(folds=1, test=0.111))
    assert list(map(len, fold)) == [70, 10, 10]


@pytest.fixture
def start(tmp_path):
    def start(text=CONFIG, data=DATA):
        (tmp_path / "s.cfg").write_text(text)
        return Run(StudyConfig(tmp_path / "s.cfg", {"study.output": str(tmp_path / "run")}), data, [])

    return start


def interrupted():
    raise KeyboardInterrupt


def test_an_interrupted_run_keeps_what_it_finished(start):
    run = start()
    first = run.result("a", 0, 0, lambda: {"scores": np.array([0.5])})
    with pytest.raises(KeyboardInterrupt):
        run.result("a", 1, 0, interrupted)
    run = start()
    assert run.result("a", 0, 0, interrupted) == first == {"scores": [0.5], "seconds": first["seconds"]}
    for i, (fold, seed, part) in enumerate([(1, 0, ""), (0, 1, ""), (0, 0, "../x")]):
        assert run.result("a", fold, seed, {"n": i}.copy, part)["n"] == i
    assert not any("private" in path.read_text() for path in run.folder.rglob("*.json"))


@pytest.mark.parametrize(
    ("text", "data", "change"),
    [
        (CONFIG.replace("c = 1", "c = 2"), DATA, "methods.a.c"),
        (CONFIG + "d = 1\n", DATA, "methods.a.d"),
        (CONFIG.replace("[study]", "[study]\nseed = 3"), DATA, "study.seed"),
        (CONFIG, [DATA[0], ("another", True)], "the data"),
    ],
)
def test_a_change_is_refused_once_a_result_depends_on_it(start, text, data, change):
    start(text, data)
    start().result("a", 0, 0, dict)
    with pytest.raises(RxvigilError, match=f"a change to {change}\\."):
        start(text, data)
    assert start().result("a", 0, 0, interrupted)


def test_a_method_may_be_added_or_left_out_but_not_return_changed(start):
    start().result("a", 0, 0, dict)
    start(CONFIG.replace("methods.a", "methods.b")).result("b", 0, 0, dict)
    with pytest.raises(RxvigilError, match=r"methods\.a\.c"):
        start(CONFIG.replace("c = 1", "c = 2"))


def test_a_folder_of_other_files_is_left_alone(start, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "scores.csv").write_text("mine")
    with pytest.raises(RxvigilError, match="something other than a study"):
        start()
