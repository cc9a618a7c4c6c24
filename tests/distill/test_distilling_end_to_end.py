"""`label`, `distill` and `predict`, with the real teacher and the real encoder."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
import transformers
from click.testing import CliRunner
from student_samples import EATS, SEEN, UNSEEN, questions, write_questions

from pyreason import Question
from pyreason.commands import main
from pyreason.matching.settings import DEFAULT_ENCODER

WITHOUT_A_REASONER = """
import sys
from pyreason.commands import main
main(sys.argv[1:], standalone_mode=False)
loaded = [name for name in sys.modules if name.startswith(("pyswip", "spacy", "pyreason.engine", "pyreason.reasoner"))]
assert not loaded, loaded
"""


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """Each gold label of its questions is wrong, and its knowledge base is gone."""
    folder = tmp_path_factory.mktemp("distilling")
    (folder / "eats.tsv").write_text("".join(f"Desires\t{animal}\t{food}\t2\n" for animal, food in EATS.items()))
    misleading = [replace(own, label=(own.label + 1) % len(own.choices)) for own in questions(SEEN, 320)]
    file, kb, labels = write_questions(folder / "train.jsonl", misleading), folder / "kb", folder / "labels.jsonl"
    for words in (
        ["kb", "import", folder / "eats.tsv", "--kb", kb],
        ["label", file, "--kb", kb, "--scoring", "paper", "--workers", 1, "-o", labels],
        ["distill", labels, "-o", folder / "student", "--epochs", 4],
    ):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    shutil.rmtree(kb)
    return folder / "student"


@pytest.fixture
def unseen(tmp_path):
    return write_questions(tmp_path / "unseen.jsonl", questions(UNSEEN, 60, seed=1))


def test_the_student_learned_what_only_the_knowledge_base_says(cli, student, unseen):
    report = json.loads(cli("eval", "qa", unseen, "--student", student, "--format", "json").stdout)
    assert report["accuracy"] > 0.9
    assert max(control["accuracy"] for control in report["controls"].values()) < 0.5


def test_predict_needs_no_knowledge_base_and_no_prolog(student, unseen):
    words = ["predict", unseen, "--student", student, "--format", "json"]
    run = subprocess.run([sys.executable, "-c", WITHOUT_A_REASONER, *words], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    found, asked = json.loads(run.stdout)["predictions"], questions(UNSEEN, 60, seed=1)
    assert sum(row["answer"] == own.choices[own.label] for row, own in zip(found, asked, strict=True)) > 54
    assert [len(row["probabilities"]) for row in found] == [len(own.choices) for own in asked]
    assert all(sum(row["probabilities"]) == pytest.approx(1, abs=1e-4) for row in found)


def test_the_formats_of_predict_agree(cli, student, unseen, tmp_path):
    lines = cli("predict", unseen, "--student", student).stdout.splitlines()
    assert cli("predict", unseen, "--student", student, "-o", tmp_path / "out.jsonl").exit_code == 0
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [line.split("\t")[::2] for line in lines] == [[str(row["best"] + 1), row["answer"]] for row in rows]
    assert cli("predict", unseen, "--student", student, "-o", unseen).exit_code == 2


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_a_table_of_predictions_keeps_text_as_text(cli, student, tmp_path, name, separator):
    file = write_questions(tmp_path / "in.jsonl", [Question('=1+1, "a"\tb', ("@fish", "-soup"))])
    assert cli("predict", file, "--student", student, "-o", tmp_path / name).exit_code == 0
    with (tmp_path / name).open(newline="") as stream:
        (row,) = csv.DictReader(stream, delimiter=separator)
    assert row["context"].split() == ["'=1+1,", '"a"', "b"]
    assert row["answer"] == ("'@fish", "'-soup")[int(row["best"])] and float(row["probability"]) >= 0.5


def test_the_encoder_loads_in_plain_transformers_and_only_its_top_has_changed(student):
    model, problems = transformers.AutoModel.from_pretrained(student, output_loading_info=True)
    assert not any(problems.values())
    assert model(**transformers.AutoTokenizer.from_pretrained(student)("a tiger", return_tensors="pt"))[0].shape[1] == 4
    before = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER).state_dict()
    changed = [name for name, own in model.state_dict().items() if not torch.equal(own, before[name])]
    assert {name.split(".")[2] for name in changed} == {"4", "5"}
    assert {file.suffix for file in student.iterdir()} == {".json", ".safetensors"}
