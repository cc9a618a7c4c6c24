"""Slips end in a message, with nothing lost."""

from pathlib import Path

import pytest

from pyreason import InputError, Reasoner
from pyreason.kb.importing import import_files

QUESTIONS = "context,choices,label\nA bird can,fly|read,A\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("import quiz.csv", "Did you mean 'kb import'?"),
        ("qa quiz.csv", "Did you mean 'eval qa'?"),
        ("ask true -r quiz.csv", "quiz.csv: is a table, not a rule file"),
        ("label quiz.csv -o ./quiz.csv", "would be overwritten"),
        ("label quiz.csv -o labels.csv", "end the name in .jsonl"),
        ("label quiz.csv -o labels.jsonl.gz", "end the name in .jsonl"),
        ("label quiz.csv -o out/labels.jsonl", "there is no folder out"),
        ("eval qa quiz.csv --student pupil --kb starter", "--kb does not go with --student"),
        ("eval qa quiz.csv --student pupil", "pupil: no such student"),
    ],
)
def test_a_slip_is_named(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("quiz.csv").write_text(QUESTIONS)
    result = cli(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"quiz.csv": QUESTIONS}


def test_rules_facts_and_goals_in_each_others_places_are_named(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pets.tsv").write_text("dog\tIsA\tpet\n")
    Path("pets.pl").write_text("query(is_a(dog, _)).\n")
    import_files(["pets.tsv"], "pets")
    assert "give it with -r pets.pl" in cli("ask", "pets.pl").stderr
    assert "give a rule file with -r" in cli("ask", "true", "--kb", "pets.pl").stderr
    with pytest.raises(InputError, match="pets: is a knowledge base"):
        Reasoner("pets")
    with pytest.raises(InputError, match="rules as text go in `source`"):
        Reasoner("tame(X) :- is_a(X, pet). " * 20)
    with pytest.raises(InputError, match="`ask_many` takes several"):
        Reasoner(kb="pets").ask(["is_a(dog, X)", "is_a(X, pet)"])


@pytest.mark.parametrize("budget", [{"timeout": 0}, {"timeout": -1}, {"memory": 0}])
def test_a_budget_of_nothing_is_refused(budget):
    with pytest.raises(InputError, match="must be over 0"):
        Reasoner(source="rain.").ask("rain", **budget)
