"""What a release stored must open in every later one. `released/N` holds a release's files of format N."""

import shutil
from math import tanh
from pathlib import Path

import pytest

from pyreason import Reasoner


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "stored"))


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
