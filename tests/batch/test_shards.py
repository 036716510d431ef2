import json
import os
import resource
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest

from rxvigil import RxvigilError
from rxvigil.batch import extract, shards
from rxvigil.batch.extract import Result
from rxvigil.batch.notes import Failure, Note
from rxvigil.batch.stored import read_records


def lines(total, broken=()):
    notes = ({"id": f"{i:03}", "text": "Secret\0" if i in broken else f"Day {i}."} for i in range(total))
    return "".join(json.dumps(note) + "\n" for note in notes)


def ids(folder):
    return [int(record["id"]) for record in read_records(folder)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def shard(run, out):
    return lambda notes, *options: run("-", "-o", f"{out}/", "--shard-size", 3, *options, stdin=notes)


def test_shards_hold_500_notes_and_may_lie_among_the_input(tmp_path, out, run):
    (tmp_path / "notes.csv").write_text("id,text\n" + "".join(f"{i},\n" for i in range(501)))
    assert [run(tmp_path, "-o", output, "-j", 1) for output in (f"{out}/", out)] == [(0, [], "")] * 2
    assert {part.name: part.read_text().count("\n") for part in out.glob("*.jsonl")} == {
        "part-00000.jsonl": 500,
        "part-00001.jsonl": 1,
    }


def test_failed_notes_are_listed_without_their_text_and_a_second_run_remembers_them(shard, out):
    for _ in range(2):
        status, _, errors = shard(lines(7, broken=[1, 6]))
        failed = (out / "_failed.ndjson").read_text()
        assert (status, ids(out)) == (1, [0, 2, 3, 4, 5])
        assert [json.loads(line)["id"] for line in failed.splitlines()] == ["001", "006"]
        assert "_failed.ndjson" in errors
        assert "Secret" not in failed + errors


def test_a_second_run_does_only_what_is_missing_or_cut_short(shard, out):
    shard(lines(10))
    whole, kept = contents(out), (out / "part-00001.jsonl").stat().st_ino
    (out / "part-00000.jsonl").unlink()
    os.truncate(out / "part-00003.jsonl", 10)
    with pytest.raises(RxvigilError, match=r"part-00000\.jsonl: the shard is missing"):
        ids(out)
    assert shard(lines(10).replace("Day 0", "Day 9"))[0] == 2
    assert shard(lines(10))[0] == 0
    assert (contents(out), (out / "part-00001.jsonl").stat().st_ino) == (whole, kept)


def test_a_folder_in_which_every_note_failed_takes_the_mended_run(shard, out):
    assert shard(lines(7, broken=range(7)), "--format", "parquet")[0] == 1
    assert shard(lines(4))[0] == 0
    assert (ids(out), list(out.glob("*.parquet")), (out / "_failed.ndjson").read_text()) == ([0, 1, 2, 3], [], "")


OTHER_RUNS = {
    "an edited note": (lines(6).replace("Day 4", "Day 5"), [], "part-00001.jsonl are not the same"),
    "another id": (lines(6).replace("000", "999"), [], "part-00000.jsonl are not the same"),
    "fewer notes": (lines(3), [], "fewer notes"),
    "more notes": (lines(7), [], "more notes"),
    "another format": (lines(6), ["--format", "parquet"], "different --format"),
    "another size": (lines(6), ["--shard-size", 2], "different --shard-size"),
}


@pytest.mark.parametrize(("notes", "options", "message"), OTHER_RUNS.values(), ids=list(OTHER_RUNS))
def test_another_run_is_refused_and_changes_nothing(notes, options, message, shard, out):
    shard(lines(6))
    before = contents(out)
    status, _, errors = shard(notes, *options)
    assert (status, contents(out)) == (2, before)
    assert message in errors


def test_a_model_is_known_by_its_content(shard, blank, tmp_path):
    blank("sentences", "record").to_disk(model := tmp_path / "model")
    assert shard(lines(2), "--model", model)[0] == 0
    model = model.rename(tmp_path / "moved")
    assert shard(lines(2), "--model", model)[0] == 0
    (model / "meta.json").write_text((model / "meta.json").read_text().replace("0.0.0", "0.0.1"))
    assert "different --model" in shard(lines(2), "--model", model)[2]


def test_another_programs_shards_are_left_alone(shard, out):
    out.mkdir()
    (out / "part-00000.jsonl").write_text("theirs")
    assert shard(lines(2))[0] == 2
    assert contents(out) == {Path("part-00000.jsonl"): b"theirs"}


def test_two_runs_cannot_share_a_folder(shard, out, monkeypatch):
    monkeypatch.setattr(shards, "LOCK_WAIT", 0)
    with shards.sharded_run(out, "jsonl", 3, {}):
        assert "another run is writing" in shard(lines(2))[2]
    assert shard(lines(2))[0] == 0


def test_a_kill_at_any_step_of_writing_is_made_good(tmp_path):
    """A child process vanishes, with no clean-up, just before its first file operation, then its second, and so on."""

    def copy(folder):
        notes = [Failure("bad", i) if i == 3 else Note("", {"id": i}, f"{i}\n") for i in range(5)]
        with shards.sharded_run(folder, "jsonl", 2, {}) as run:
            todo = run.remaining(notes, lambda: None)
            run.write(note if isinstance(note, Failure) else Result(note.text.encode(), "") for note in todo)

    def vanish_at(step):
        steps = count()
        events = ("open", "os.rename", "os.mkdir", "os.remove")
        sys.addaudithook(lambda event, _: event in events and next(steps) == step and os._exit(9))

    copy(tmp_path / "whole")
    for step in count():
        if not (child := os.fork()):
            try:
                vanish_at(step)
                copy(tmp_path / str(step))
            finally:
                os._exit(0)
        if os.waitpid(child, 0)[1] == 0:
            break
        copy(tmp_path / str(step))
        assert contents(tmp_path / str(step)) == contents(tmp_path / "whole")
    assert step > 20


def test_a_killed_run_leaves_no_worker_and_is_finished_by_the_next(out, run):
    arguments = ["-", "-o", f"{out}/", "--shard-size", "50", "--jobs", "2"]
    command = [sys.executable, "-m", "rxvigil", "extract", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(lines(total := 450).encode())
        process.stdin.flush()
        while not (out / "part-00000.jsonl").exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
        assert process.stdout.read() == b""  # ends only once every worker has let go of the pipe
    with pytest.raises(RxvigilError, match="has not finished"):
        ids(out)
    assert run(*arguments, stdin=lines(total))[0] == 0
    assert ids(out) == list(range(total))


def test_a_dead_worker_stops_the_run_and_names_the_place(shard, out, monkeypatch):
    line = extract._line
    monkeypatch.setattr(extract, "CHUNK_CHARACTERS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(extract, "_line", lambda how, note: os._exit(1) if note.text == "Day 7." else line(how, note))
        status, _, errors = shard(lines(9), "--jobs", 2)
    assert (status, (out / "_SUCCESS").exists()) == (2, False)
    assert "line 8: a worker died" in errors
    assert (shard(lines(9))[0], ids(out)) == (0, list(range(9)))


@pytest.mark.parametrize("output_format", ["jsonl", "parquet"])
def test_a_full_disk_is_an_error_and_leaves_no_short_shard(output_format, shard, out):
    notes = lines(3) + json.dumps({"id": 3, "text": "Aspirin 81 mg daily. " * 20})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        status, _, errors = shard(notes, "--format", output_format)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, list(out.glob("*part-00001*"))) == (2, [])
    assert f".{output_format}: could not be written" in errors
    assert (shard(notes, "--format", output_format)[0], ids(out)) == (0, [0, 1, 2, 3])
