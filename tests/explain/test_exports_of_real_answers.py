"""Exports of what the engine finds."""

import json

import pytest

from pyreason import Reasoner
from pyreason.explain.formats import FORMATS

TEXT_FORMATS = [format for format in FORMATS if format != "svg"]
BIRDS = r"""
0.8::bird(tweety).
bird(pingu).
0.9::penguin(pingu).
0.5::flies(X) :- bird(X), \+ penguin(X).
:- template(flies(X), "{X} can fly").
"""


def test_a_template_in_a_rule_file():
    assert Reasoner(source=BIRDS).ask("flies(X)").export("english").startswith("Answer 1: tweety can fly. The chance")


def test_evidence_is_stated():
    answers = Reasoner(source=BIRDS).ask("flies(pingu)", evidence=["\\+ penguin(pingu)"])
    assert answers.export().endswith("Given that penguin(pingu) is false.\n")


def test_a_proof_that_is_not_the_whole_probability_says_so():
    answers = Reasoner(source="0.5::f. 0.5::f.").ask("f")
    assert answers.export().startswith("0.75    f")
    assert "this proof alone scores 0.5\n" in answers.export()


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_the_command_prints_the_export(cli, format, tmp_path):
    path = tmp_path / "birds.pl"
    path.write_text(BIRDS)
    goal = "flies(X), X \\== rock"
    printed = cli("ask", goal, "-r", path, "--proofs", 2, "--format", format).stdout
    assert printed == Reasoner(rules=[path]).ask(goal, proofs=2).export(format)
    assert "pingu" in printed


def test_a_proof_ten_thousand_steps_deep():
    edges = "".join(f"edge({number}, {number + 1}).\n" for number in range(10_000))
    answers = Reasoner(source=f"{edges}reach(0). reach(Y) :- reach(X), edge(X, Y). far :- reach(X), X >= 10000.").ask(
        "far"
    )
    assert len(json.loads(answers.export("json"))["answers"][0]["proofs"][0]["steps"]) == 20_003
    assert len(answers.to_networkx()) == 20_004
    assert "reach(0)" in str(answers[0].proofs[0])
