import json
import resource
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from scipy.special import softmax

from pyreason import ChoiceSettings, Example, InputError, LabelSettings, Question, Reasoner, Workers
from pyreason.distill.appending import appending
from pyreason.distill.label_file import read_labels

PAPER = LabelSettings(choosing=ChoiceSettings(scoring="paper"))
THINGS = ("dog", "book", "bird", "piano", "cat", "piñata", "car")
QUESTIONS = [Question(f"A {THINGS[n % 7]} {n} is", ("an animal", THINGS[n % 5]), label=0) for n in range(200)]
ONE = Workers(1)


@pytest.fixture(scope="module")
def reasoner():
    return Reasoner()


@pytest.fixture(scope="module")
def whole(reasoner, tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "whole.jsonl"
    reasoner.label(QUESTIONS, path, PAPER, workers=ONE)
    return path.read_bytes()


@pytest.fixture
def output(tmp_path):
    return tmp_path / "labels.jsonl"


def test_a_row_has_the_teachers_energies_and_no_gold_label(reasoner, output):
    reasoner.label(QUESTIONS[:3], output, LabelSettings(temperature=2, interpretations=True))
    rows = [json.loads(line) for line in output.read_text().splitlines()]
    for row, decision in zip(rows, reasoner.chooser().decide(QUESTIONS[:3]), strict=True):
        assert "label" not in row
        assert row["energies"] == pytest.approx(decision.energies, abs=1e-5)
        assert row["soft_labels"] == pytest.approx(softmax(-np.array(row["energies"]) / 2), abs=1e-5)
        assert [proof["score"] for proof in row["interpretations"]] == pytest.approx(row["energies"], abs=1e-5)
    provenance, read = read_labels(output)
    assert [row.item for row in read] == [replace(question, label=None) for question in QUESTIONS[:3]]
    assert Reasoner(provenance.rules, provenance.kb).kb.identity == provenance.digests["kb"] == reasoner.kb.identity


def test_several_processes_write_the_same_file(reasoner, whole, output):
    reasoner.label(QUESTIONS, output, PAPER, workers=Workers(2))
    assert output.read_bytes() == whole


@pytest.mark.parametrize("size", [0, 4, 300, 100_000, -1])
def test_a_file_cut_anywhere_is_refused_and_then_finished(reasoner, whole, output, size):
    output.write_bytes(whole[:size])
    if size != -1:
        with pytest.raises(InputError, match="pyreason label"):
            read_labels(output)
    assert reasoner.label(QUESTIONS, output, PAPER, workers=ONE).resumed == whole[:size].count(b"\n")
    assert output.read_bytes() == whole


def test_a_killed_run_leaves_no_process_and_resumes(cli, tmp_path, output):
    rows = ({"context": f"A {THINGS[n % 7]} {n} is", "choices": ["a pet", "a toy"]} for n in range(700))
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    words = ["label", tmp_path / "q.jsonl", "--scoring", "paper", "--workers", "2", "-o"]
    run = psutil.Popen([sys.executable, "-c", "from pyreason.commands import main; main()", *words, output])
    while run.poll() is None and not (output.exists() and output.read_bytes().count(b"\n") > 64):
        time.sleep(0.005)
    children = run.children()
    run.kill()
    run.wait()
    assert len(children) == 2 and output.read_bytes().count(b"\n") < 700
    assert "were there already" in cli(*words, output).stderr
    assert all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in children)
    cli(*words, tmp_path / "unbroken.jsonl")
    assert output.read_bytes() == (tmp_path / "unbroken.jsonl").read_bytes()


def test_a_full_disk_keeps_whole_rows(reasoner, whole, output):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, limits[1]))
    try:
        with pytest.raises(InputError, match="its 64 rows are kept"):
            reasoner.label(QUESTIONS, output, PAPER, workers=ONE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(InputError, match="only the first 64 of 200 rows"):
        read_labels(output)
    reasoner.label(QUESTIONS, output, PAPER, workers=ONE)
    assert output.read_bytes() == whole
    output.write_bytes(b"".join(whole.splitlines(keepends=True)[:5]))
    assert len(read_labels(output).rows) == 5


def test_a_second_writer_is_turned_away(reasoner, whole, output):
    output.write_bytes(whole)
    with appending(output, read_labels(output).provenance, False), pytest.raises(InputError, match="another process"):
        reasoner.label(QUESTIONS[:2], output, PAPER, overwrite=True)
    assert output.read_bytes() == whole


@pytest.mark.parametrize(
    ("made", "rows", "settings", "cause"),
    [
        ({}, QUESTIONS[1:], PAPER, "other input"),
        ({}, QUESTIONS, replace(PAPER, temperature=2), "temperature at 1.0, not 2"),
        ({"kb": "starter", "rules": "bonds"}, QUESTIONS, PAPER, "other rules"),
        ({"source": "bond(a, b)."}, QUESTIONS, PAPER, "another knowledge base"),
        ({}, [Example("a", "b")], LabelSettings("similarity"), "for the task choice"),
    ],
)
def test_another_run_is_not_resumed(whole, output, made, rows, settings, cause):
    output.write_bytes(whole)
    with pytest.raises(InputError, match=f"{cause}; .* --overwrite"):
        Reasoner(**made).label(rows, output, settings)
    assert output.read_bytes() == whole


def test_overwrite_replaces_labels(reasoner, whole, output):
    output.write_bytes(whole)
    reasoner.label(QUESTIONS[:2], output, PAPER, overwrite=True)
    assert len(read_labels(output).rows) == 2


@pytest.mark.parametrize(
    "content", [b"notes", b'{"index": 0, "context": "mine"}', b'{"index": 0, "a": 1}\n', b"\xff\n"]
)
def test_no_other_file_is_written_over(reasoner, output, content):
    output.write_bytes(content)
    with pytest.raises(InputError, match="choose another output"):
        reasoner.label(QUESTIONS[:2], output, PAPER, overwrite=True)
    assert output.read_bytes() == content


def test_notes_after_the_rows_are_not_cut_off(reasoner, whole, output):
    output.write_bytes(whole[: whole.index(b"\n") + 1] + b"my note")
    with pytest.raises(InputError, match="2: is not a row"):
        reasoner.label(QUESTIONS, output, PAPER)


def test_rows_may_be_filtered_but_not_damaged(whole, output):
    lines = whole.splitlines(keepends=True)
    output.write_bytes(b"".join(lines[::-3]).decode().encode("utf-16"))
    assert [row.place for row in read_labels(output).rows] == list(range(199, -1, -3))
    for old, new, cause in (
        (b'"version": 1', b'"version": 2', "2: has format version 2"),
        (b'"energies": [', b'"energies": [1, ', "2: the row is damaged"),
        (b'"context"', b'"story"', "2: the row has no 'context'"),
    ):
        output.write_bytes(lines[0] + lines[1].replace(old, new))
        with pytest.raises(InputError, match=cause):
            read_labels(output)


def test_the_readers_need_neither_prolog_nor_a_knowledge_base():
    code = "import sys, pyreason.distill.label_file, pyreason.tasks.example_files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pyswip", "spacy", "torch", "pyreason.kb.store"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("content", "task", "classes"),
    [
        ("sentence1,sentence2,score\nA dog runs.,A dog is running.,4.8\n", "similarity", ("different", "similar")),
        ("HUM:ind Who wrote it ?\n", "classification", ("ABBR", "ENTY", "DESC", "HUM", "LOC", "NUM")),
    ],
)
def test_the_command_knows_a_task_by_its_file(cli, tmp_path, output, content, task, classes):
    (tmp_path / "rows").write_text(content)
    assert cli("label", tmp_path / "rows", "-o", output).exit_code == 0
    provenance, (row,) = read_labels(output)
    assert (provenance.task, provenance.classes, row.item.label) == (task, classes, None)
    assert row.similarity > 0.8 if task == "similarity" else np.argmax(row.soft_labels) == 3


def test_texts_without_classes_are_refused(cli, tmp_path, output):
    (tmp_path / "texts.csv").write_text("text\nhello\n")
    result = cli("label", tmp_path / "texts.csv", "-o", output)
    assert result.exit_code == 2 and "give --classes" in result.stderr and not output.exists()
