"""What a release stored must open in every later one. `scripts/record_release.py` makes the archives in `released`."""

import json
import shutil
import tarfile
from math import tanh
from pathlib import Path

import pytest

from pyreason import Reasoner, Student
from pyreason.abduction.generating import Generator
from pyreason.distill.label_file import read_labels

RELEASED = Path(__file__).with_name("released")
TASKS = "choice", "classification", "similarity"
STUDENTS = "encoder-choice", "bilstm-choice", "esim-choice", "encoder-classification", "encoder-similarity"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / "0.1.0", tmp_path / "stored"))


@pytest.fixture(params=sorted(RELEASED.glob("*.tar.xz")), ids=lambda file: file.name.removesuffix(".tar.xz"))
def recorded(request, tmp_path, monkeypatch):
    """What a release said of its files, which are unpacked in the current folder."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def is_like(found, expected):
    """Probabilities differ by a few hundredths of themselves between bfloat16 and float32."""
    return found == pytest.approx(expected, rel=0.08, abs=1e-4)


def check_predictions(found, expected):
    for own, row in zip(found, expected, strict=True):
        if "similarity" in row:
            assert own["similarity"] == pytest.approx(row["similarity"], abs=0.003)
        else:
            assert is_like(own["probabilities"], row["probabilities"])


def test_a_knowledge_base_opens_whole_and_takes_more_facts(stored, cli):
    Path("more.tsv").write_text("IsA\tcat\tpet\t4\n")
    assert cli("kb", "import", "more.tsv", "--kb", "kb").exit_code == 0
    goal = "is_a(X, Y) ; at_location(X, Y) ; not_capable_of(X, Y)"
    found = {(*answer.bindings.values(), answer.score) for answer in Reasoner(kb="kb").ask(goal)}
    assert sorted(found) == [
        ("cat", "pet", pytest.approx(tanh(4))),
        ("dog", "fly", pytest.approx(tanh(0.5))),
        ("dog", "pet", pytest.approx(tanh(2))),
        ("dog's bowl", "kitchen", pytest.approx(tanh(1.5))),
        ("pet", "animal", pytest.approx(tanh(1))),
        ("piñata", "toy", pytest.approx(tanh(3))),
    ]


def test_a_proof_verifies_against_its_own_rules_only(stored, cli):
    check = ("verify", "proof.json", "-r", "rules.pl", "--kb", "kb")
    assert cli(*check).exit_code == 0
    Path("rules.pl").write_text(Path("rules.pl").read_text().replace("0.9::", "0.8::"))
    assert cli(*check).exit_code == 1


@pytest.mark.parametrize("task", TASKS)
def test_labels_open_whole(recorded, task):
    written = [json.loads(line) for line in Path(f"{task}.labels.jsonl").read_text().splitlines()]
    provenance, rows = read_labels(f"{task}.labels.jsonl")
    assert (provenance.task, provenance.kb, provenance.rows) == (task, ("kb",), len(written))
    assert list(provenance.classes) == written[0]["teacher"]["classes"]
    for row, own in zip(rows, written, strict=True):
        assert (list(row.energies), list(row.soft_labels)) == (own["energies"], own["soft_labels"])
        assert (row.place, row.similarity) == (own["index"], own.get("similarity"))
        if task == "choice":
            assert [row.item.context, row.item.asked, *row.item.choices] == [
                own["context"],
                own["question"],
                *own["choices"],
            ]
        else:
            assert (row.item.text, row.item.text_pair) == (own["text"], own.get("text_pair", ""))


@pytest.mark.parametrize("student", STUDENTS)
def test_a_student_predicts_as_it_did(recorded, cli, student):
    result = cli("predict", f"{student.partition('-')[2]}.jsonl", "--student", student, "--format", "json")
    check_predictions(json.loads(result.stdout)["predictions"], recorded["students"][student])


@pytest.mark.parametrize("student", ["encoder-choice", "esim-choice"])
def test_a_student_can_be_trained_on_with_all_its_weights(recorded, cli, student):
    too_little_to_tell = "--learning-rate", 1e-12, "--tokens", 100
    result = cli("distill", "choice.labels.jsonl", "--start", student, "-o", student, "--extra", 4, *too_little_to_tell)
    assert result.exit_code == 0, result.stderr
    questions = [row.item for row in read_labels("choice.labels.jsonl").rows]
    check_predictions([own.record() for own in Student.load(student).predict(questions)], recorded["students"][student])


def test_a_student_is_evaluated_with_or_without_the_encoder_that_it_started_from(recorded, cli):
    Path("quiz.csv").write_text("context,choices,label\nHere is a dog.,farm|orchard,A\n")
    command = "eval", "qa", "quiz.csv", "--student", "encoder-choice", "--format", "json"
    whole = json.loads(cli(*command).stdout)
    assert whole["controls"].pop("encoder_alone")
    Path("encoder/model.safetensors").unlink()
    result = cli(*command)
    assert json.loads(result.stdout) == whole and "`encoder alone` is left out" in result.stderr


def test_a_model_completes_as_it_did(recorded):
    reasoner = Reasoner(kb="kb")
    for goal, chances in recorded["model"].items():
        found = {own.bindings["X"]: own.plausibility for own in reasoner.complete(goal, model="model", limit=20)}
        assert is_like({text: found[text] for text in chances}, chances)


def test_a_generator_proposes_as_it_did(recorded):
    (proposals,) = Generator("generator").propose([("cat", "is_a")])
    assert dict(proposals) == pytest.approx(dict(recorded["generator"]), rel=1e-3)
