"""The spaCy project at a tiny size, and the wheel that users install."""

import json
import os
import shutil
import string
import subprocess
import sys
import zipfile

import pytest

# Makes the training libraries absent and the network unreachable, as they are for a user.
AS_A_USER = """
import importlib.metadata, sys
sys.modules.update(torch=None, transformers=None, scipy=None, sklearn=None)
load = importlib.metadata.EntryPoint.load
importlib.metadata.EntryPoint.load = lambda point: None if "spacy_transformers" in point.value else load(point)
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("the network was used")
sys.addaudithook(refuse)
"""


def python(*arguments, cwd, path=""):
    environment = {**os.environ, "PYTHONPATH": str(path), "OMP_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def unpacked(wheel, folder):
    with zipfile.ZipFile(wheel) as files:
        files.extractall(folder)
    return folder


def write_encoder(folder, text):
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    letters = string.ascii_lowercase + string.digits
    words = sorted({word for word in text.lower().split() if word.isalpha()} | {*letters, *string.punctuation})
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *words,
        *(f"##{letter}" for letter in letters),
    ]
    BertTokenizer(vocab={word: i for i, word in enumerate(vocabulary)}).save_pretrained(folder)
    set_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)


def write_corpus(folder):
    """Names that no list has, so that whatever the pipeline finds was learnt."""
    text, lines = "", []
    pairs = [(drug, finding) for drug in ("Zorb", "Quel", "Vant") for finding in ("flurp", "snork", "glimp")]
    for n, (drug, finding, harmful) in enumerate([(*pair, harmful) for pair in pairs for harmful in (True, False)] * 2):
        start = len(text)
        text += f"{drug} tablets {'blamed over' if harmful else 'continue against'} {finding} .\n\n"
        at = text.rindex(finding)
        lines += [f"T{n}0\tDrug {start} {start + 4}\t{drug}", f"T{n}1\tFinding {at} {at + 5}\t{finding}"]
        lines += [f"A{n}0\tStatus T{n}0 {'past' if drug == 'Zorb' else 'active'}"]
        lines += [f"A{n}1\tAction T{n}0 stop"] * (drug == "Zorb")
        lines += [f"R{n}\tCauses Arg1:T{n}0 Arg2:T{n}1"] * harmful
    folder.mkdir(parents=True)
    (folder / "notes.txt").write_text(text)
    (folder / "notes.ann").write_text("\n".join(lines))
    return text


@pytest.fixture(scope="module")
def project(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(root / "project.yml", folder)
    for name in ("configs", "scripts"):
        shutil.copytree(root / name, folder / name)
    write_corpus(folder / "corpus" / "dev")
    write_encoder(folder / "encoder", write_corpus(folder / "corpus" / "train"))
    options = "--training.optimizer.learn_rate.initial_rate 0.005 --training.eval_frequency 200"
    overrides = ["--vars.encoder", "encoder", "--vars.steps", "400", "--vars.train_options", f" {options}"]
    python("-m", "spacy", "project", "run", "all", ".", *overrides, cwd=folder)
    return folder


def test_the_workflow_learns_and_the_export_keeps_what_was_learnt(project):
    metrics = json.loads((project / "training" / "metrics.json").read_text())
    assert set(metrics) == {"training/reader/model-best", "training/pipeline"}
    for scores in metrics.values():
        assert (
            min(scores[kind]["exact"]["f1"]["value"] for kind in ("drug", "finding", "status", "action", "event")) > 0.9
        )


def test_the_packaged_model_loads_without_torch(project, tmp_path):
    (wheel,) = project.glob("packages/en_rxvigil-*/dist/*.whl")
    site = unpacked(wheel, tmp_path)
    assert "Requires-Dist: rxvigil" in next(site.glob("*.dist-info/METADATA")).read_text()
    code = "import spacy; print(*spacy.load('en_rxvigil')('Zorb tablets blamed over snork .').ents)"
    assert python("-c", AS_A_USER + code, cwd=tmp_path, path=site).stdout == "Zorb snork\n"


def test_the_export_holds_no_word_of_the_corpus_and_no_local_path(project):
    saved = project / "training" / "pipeline"
    assert "snork" not in (saved / "vocab" / "strings.json").read_text()
    assert sys.prefix.encode() not in (saved / "rxvigil_reader" / "encoder").read_bytes()


def test_the_wheel_is_small_and_works_offline_without_torch(root, nlp, example_note, tmp_path):
    python("-m", "build", "--wheel", "--outdir", tmp_path, root, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 40_000_000
    site = unpacked(wheel, tmp_path / "site")
    code = f"import rxvigil.cli; assert rxvigil.__file__.startswith({str(site)!r}); rxvigil.cli.app()"
    done = python("-c", AS_A_USER + code, "extract", root / "examples" / "note.txt", cwd=tmp_path, path=site)
    assert done.stderr == ""
    assert json.loads(done.stdout) == {**nlp(example_note)._.record, "id": "note"}
