import json
import resource
import shutil
import signal
import tarfile
import threading
from pathlib import Path

import pytest

from pyreason import InputError, Reasoner, TrainingSettings
from pyreason.kb.importing import import_files
from pyreason.learning.model import tensors
from pyreason.learning.model.folders import PREDICTED_FILE, RULES_FILE, WEIGHTS_FILE, current_file, writing_model

FILES = WEIGHTS_FILE, RULES_FILE, PREDICTED_FILE


@pytest.fixture
def old(tmp_path):
    """Release 0.1.0 trained this model, saved it with its largest weights pruned, and recorded its answers."""
    with tarfile.open(Path(__file__).with_name("model-format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    import_files([tmp_path / "train.tsv"], tmp_path / "kb")
    return tmp_path


@pytest.fixture
def small_disk():
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    signal.signal(signal.SIGXFSZ, handler)


def contents(folder):
    return [current_file(folder, name).read_bytes() for name in FILES]


def write(folder, text):
    with writing_model(folder) as place:
        for name in FILES:
            (place / name).write_text(text)


def test_a_model_of_format_1_answers_as_it_did(old):
    reasoner, expected = Reasoner(kb=old / "kb"), json.loads((old / "expected.json").read_text())
    assert tensors.read_tensors(old / "model" / WEIGHTS_FILE)[0]["version"] == 1
    for goal, chances in expected["answers"].items():
        answers = reasoner.complete(goal, model=old / "model", limit=8)
        found = {answer.bindings["X"]: answer.plausibility for answer in answers}
        assert {text: found[text] for text in chances} == pytest.approx(chances, abs=0.03)
    assert reasoner.evaluate(old / "test.tsv", model=old / "model").mrr == pytest.approx(expected["mrr"], abs=0.02)


def test_a_newer_or_incomplete_model_is_named(old, monkeypatch):
    file, reasoner = old / "model" / WEIGHTS_FILE, Reasoner(kb=old / "kb")
    header, groups = tensors.read_tensors(file)
    tensors.write_tensors(file, header, {"guide": groups["guide"]})
    with pytest.raises(InputError, match="lacks a part"):
        reasoner.complete("kind_of(dog, X)", model=old / "model")
    tensors.write_tensors(file, header | {"version": 3}, groups)
    with pytest.raises(InputError, match=r"has format 3.*upgrade"):
        reasoner.complete("kind_of(dog, X)", model=old / "model")


def test_a_kill_at_any_step_leaves_the_old_files_or_the_new(tmp_path, monkeypatch):
    """Each copy is the folder as a kill just after one rename would leave it."""
    folder, copies = tmp_path / "model", []
    write(folder, "old")

    def copying(rename):
        def renamed(*arguments):
            copies.append(shutil.copytree(folder, tmp_path / f"before{len(copies)}"))
            rename(*arguments)
            copies.append(shutil.copytree(folder, tmp_path / f"after{len(copies)}"))

        return renamed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, copying(getattr(Path, name)))
        write(folder, "new")
    assert [contents(copy) for copy in copies] == [[b"old"] * 3] + [[b"new"] * 3] * 7
    for copy in copies:
        write(copy, "again")
        assert {file.name: file.read_text() for file in copy.iterdir() if file.name != ".lock"} == dict.fromkeys(
            FILES, "again"
        )


def test_a_second_writer_waits(tmp_path):
    with writing_model(tmp_path) as place:
        (second := threading.Thread(target=write, args=(tmp_path, "second"))).start()
        second.join(0.3)
        assert second.is_alive()
        for name in FILES:
            (place / name).write_text("first")
    second.join()
    assert contents(tmp_path) == [b"second"] * 3


def test_a_full_disk_spares_the_old_model_and_the_old_rules(old, cli, small_disk):
    before, rules = contents(old / "model"), old / "model" / RULES_FILE
    Reasoner(kb=old / "kb").complete("kind_of(dog, X)", model=old / "model")
    small_disk(1000)
    with pytest.raises(OSError, match="too large"):
        Reasoner(kb=old / "kb").train(old / "model", TrainingSettings(epochs=1, members=1, reader=None))
    result = cli("learn", "--kb", old / "kb", "-o", rules)
    small_disk(resource.getrlimit(resource.RLIMIT_FSIZE)[1])
    assert (result.exit_code, result.stderr) == (2, f"Error: {rules}: File too large\n")
    assert contents(old / "model") == before
    assert sorted(file.name for file in (old / "model").iterdir() if file.name != ".lock") == sorted(FILES)
