import pytest
from typer.testing import CliRunner

from rxvigil.cli import app
from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Encoder, Section, StudyConfig, parse_overrides

CONFIG = """[paths]
small = "a/b"

[study]
kind = "medication"
output = "out"

[training]
epochs = 4

[methods]

[methods.rules]
method = "rules"

[methods.Small]
method = "encoder"
encoder = ${paths.small}
batch_size = 2
"""


def methods(folder, text=CONFIG, arguments="", only=()):
    (folder / "s.cfg").write_text(text, "utf-8", newline="")
    config = StudyConfig(folder / "s.cfg", parse_overrides(arguments.split()), only)
    config.expect("data")
    return config.methods({"rules": Section, "encoder": Encoder})


@pytest.mark.parametrize("text", [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_method_takes_its_own_settings_then_the_common_ones(tmp_path, text):
    assert methods(tmp_path, text) == {"rules": Section(), "Small": Encoder(encoder="a/b", epochs=4, batch_size=2)}


def test_overrides_reach_variables_and_methods(tmp_path):
    arguments = "--paths.small c/d --training.epochs=9 --training.batch_size 5 --methods.Small.freeze_embeddings true"
    expected = Encoder(encoder="c/d", epochs=9, batch_size=2, freeze_embeddings=True)
    assert methods(tmp_path, arguments=arguments, only=["Small"]) == {"Small": expected}
    assert list(methods(tmp_path, arguments=arguments)) == ["rules", "Small"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (CONFIG, "--training.epoch 2", r"\[training\] epoch: not a setting. Did you mean epochs"),
        (CONFIG, "--training.epochs 0", r"\[training\] epochs: .*greater than or equal to 1"),
        (CONFIG, "--study.kind ner", r"\[study\] kind: .*'medication', 'toxicity' or 'windows'"),
        (CONFIG, "--methods.rules.epochs 2", r"\[methods.rules\] epochs: not a setting"),
        (CONFIG, "--methods.rules.method rule", "Did you mean rules"),
        (CONFIG, "--trainig.epochs 2", "trainig.epochs"),
        (CONFIG, "--training.epochs", "give it a value"),
        (CONFIG, "--epochs 2", "--section.setting"),
        (CONFIG.replace("encoder = $", "encodr = $"), "", "Did you mean encoder"),
        (CONFIG.replace('output = "out"', ""), "", r"\[study\] output: this setting is required"),
        (CONFIG.replace("paths.small}", "paths.big}"), "", r"s\.cfg: .*paths.big"),
        (CONFIG.replace("[training]", "[trainng]"), "", "Did you mean training"),
        (CONFIG.replace("[methods]\n", ""), "", r"s\.cfg: .*methods"),
        (CONFIG.replace("methods.Small", "methods.a/b"), "", "letters, digits"),
        (CONFIG + "batch_size = 3\n", "", "line 20.*already exists"),
        (CONFIG + "aspirin\n", "", r"line 20 is neither a \[section\] nor a setting = value\.$"),
        (CONFIG.partition("[methods]")[0], "", "nothing to compare"),
        ("Mrs Example takes aspirin.", "", r"s\.cfg: not a study config, which begins with a section such as \S+$"),
    ],
)
def test_a_bad_config_is_explained(tmp_path, text, arguments, message):
    with pytest.raises(RxvigilError, match=message):
        methods(tmp_path, text, arguments)


def test_the_command_reports_a_bad_override_and_a_missing_file(tmp_path):
    (tmp_path / "s.cfg").write_text(CONFIG)
    result = CliRunner().invoke(app, ["study", str(tmp_path / "s.cfg"), "--study.seed", "-1", "-o", str(tmp_path)])
    assert result.exit_code == 2
    assert "[study] seed" in result.output
    assert "none.cfg: No such file" in CliRunner().invoke(app, ["study", str(tmp_path / "none.cfg")]).output
