"""A student's folder and checkpoints, when a run is stopped, the disk is full, or files are damaged."""

import json
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from student_samples import SEEN, questions, tiny_encoder

from pyreason import InputError, Student, StudentSettings, train_student
from pyreason.distill.folders import clear_workshop, workshop
from pyreason.distill.network import Network
from pyreason.matching.writing import sole_writer

ASKED = questions(SEEN, 8)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return StudentSettings(encoder=tiny_encoder(tmp_path_factory.mktemp("tiny")), checkpoint_steps=15)


@pytest.fixture(scope="module")
def original(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "student"
    train_student(None, folder, settings, labelled=ASKED)
    return folder


@pytest.fixture
def student(original, tmp_path):
    return shutil.copytree(original, tmp_path / "student")


def content(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def count_steps(monkeypatch, stop_at=None):
    steps, forward = [], Network.forward

    def counted(*arguments, **batch):
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        steps.append(None)
        return forward(*arguments, **batch)

    monkeypatch.setattr(Network, "forward", counted)
    return steps


def test_a_stopped_run_resumes_from_its_last_whole_checkpoint_to_the_same_bytes(settings, original, tmp_path):
    folder = tmp_path / "student"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        count_steps(patch, stop_at=33)
        train_student(None, folder, settings, labelled=ASKED)
    with pytest.raises(InputError, match="its training is unfinished"):
        Student.load(folder)
    (last,) = workshop(folder).glob("*/*/checkpoint-30")
    (last / "whole").unlink()
    (last / "optimizer.pt").write_bytes(b"PK")
    with pytest.MonkeyPatch.context() as patch:
        steps = count_steps(patch)
        train_student(None, folder, settings, labelled=ASKED)
    assert len(steps) == 40 - 15
    assert content(folder) == content(original)
    assert list(tmp_path.iterdir()) == [folder]


def test_checkpoints_of_other_rows_are_not_used(settings, original, student):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        count_steps(patch, stop_at=16)
        train_student(None, student, settings, labelled=questions(SEEN, 8, seed=1))
    assert content(student) == content(original)
    train_student(None, student, settings, labelled=ASKED)
    assert content(student) == content(original)


def test_the_old_student_opens_after_a_kill_in_the_middle_of_the_swap(settings, original, student):
    rename = Path.rename

    def dying(source, target):
        if source.name == "new":
            raise KeyboardInterrupt
        return rename(source, target)

    other = replace(settings, seed=1)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", dying)
        train_student(None, student, other, labelled=ASKED)
    assert list(Student.load(student).predict(ASKED)) == list(Student.load(original).predict(ASKED))
    train_student(None, student, other, labelled=ASKED)
    assert json.loads((student / "student.json").read_text())["settings"]["seed"] == 1


def test_a_full_disk_is_named_and_spares_the_old_student(settings, original, student):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(InputError, match=r"File too large.*the same command goes on"):
            train_student(None, student, settings, labelled=ASKED)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert content(student) == content(original)


def test_a_second_writer_waits(settings, tmp_path):
    with ThreadPoolExecutor(1) as pool, pytest.MonkeyPatch.context() as patch:
        steps = count_steps(patch)
        with sole_writer(workshop(tmp_path / "student")):
            second = pool.submit(train_student, None, tmp_path / "student", settings, labelled=ASKED)
            with pytest.raises(TimeoutError):
                second.result(timeout=4)
            assert not steps
            clear_workshop(tmp_path / "student")
        assert second.result().kind == Student.load(tmp_path / "student").kind


def test_other_files_are_never_replaced(settings, student):
    (student / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"holds notes\.txt, which is not a student's"):
        train_student(None, student, settings, labelled=ASKED)
    with pytest.raises(InputError, match="is a file"):
        train_student(None, student / "notes.txt", settings, labelled=ASKED)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.safetensors", lambda old: old[:-9], "is missing or cut short"),
        ("student.safetensors", lambda old: bytes(len(old)), "the student is damaged"),
        ("tokenizer.json", lambda old: old[:99], "the student is damaged"),
        ("student.json", lambda old: old[:40], "is damaged, or `pyreason distill` did not write it"),
        ("student.json", lambda old: b'{"name": "Ann"}', "is damaged, or `pyreason distill` did not write it"),
        ("student.json", lambda old: old.replace(b'"version": 2', b'"version": 3'), "upgrade pyreason"),
    ],
)
def test_a_damaged_student_is_named(student, name, change, message):
    (student / name).write_bytes(change((student / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        Student.load(student)
