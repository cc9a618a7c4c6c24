import json

import pytest
from learning_samples import families, imported

from pyreason import InputError, Reasoner
from pyreason.explain.formats import FORMATS

MISSING = ("ann 0", "grandparent", "di 0")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completing")
    kb = imported(folder, [*(fact for fact in families() if fact != MISSING), ("couch", "found_in", "lounge")])
    Reasoner(kb=kb).learn().save(folder / "rules.pl")
    return folder / "rules.pl", kb


@pytest.mark.parametrize(("goal", "best"), [("grandparent('ann 0', Z)", "di 0"), ("grandparent(Z, 'di 0')", "ann 0")])
def test_the_missing_fact_comes_first_with_a_proof_that_verifies(files, goal, best):
    reasoner = Reasoner(*files)
    answers = reasoner.complete(goal)
    assert answers[0].bindings == {"Z": best}
    assert answers[0].score == reasoner.ask("grandparent('ann 0', 'di 0')")[0].score
    assert all(reasoner.kb.find("grandparent", *answer.goal.args) is None for answer in answers)
    assert answers.total == len(answers)
    assert reasoner.verify(answers)


def test_written_and_learned_rules_work_together(files):
    reasoner = Reasoner(*files, source="0.9::spoils(X, Y) :- grandparent(X, Y).")
    scores = {answer.bindings["X"]: answer.score for answer in reasoner.complete("spoils('ann 0', _)")}
    assert scores["ed 0"] == 0.9 > scores["di 0"] > 0.8


def test_a_new_phrase_is_answered_through_its_matches(files):
    reasoner = Reasoner(*files)
    answers = reasoner.complete("found_in(sofa, X)")
    assert [answer.bindings["X"] for answer in answers] == ["lounge"]
    assert [step.kind for step in answers[0].proofs[0].steps()] == ["match", "fact", "weak"]
    assert reasoner.verify(answers)
    assert all("lounge" in answers.export(name) for name in FORMATS if name != "svg")


@pytest.mark.parametrize("goal", ["parent(X, Y)", "parent(a, b)", "parent(a)", "parent(1, X)", "true"])
def test_other_goals_are_refused(files, goal):
    with pytest.raises(InputError, match="one phrase and one variable"):
        Reasoner(*files).complete(goal)


def test_the_command_writes_what_verify_accepts(files, cli, tmp_path):
    common, proof = ("-r", files[0], "--kb", files[1]), tmp_path / "proof.json"
    assert cli("complete", "grandparent('ann 0', X)", *common, "--limit", 1, "-o", proof).exit_code == 0
    assert [answer["bindings"] for answer in json.loads(proof.read_text())["answers"]] == [{"X": "di 0"}]
    assert cli("verify", proof, *common).exit_code == 0
    assert "did you mean grandparent/2" in cli("complete", "grandparents('ann 0', X)", *common).stderr


def test_a_goal_with_only_stored_answers_has_none(files):
    reasoner = Reasoner(*files)
    answers = reasoner.complete("found_in(couch, X)")
    assert (answers.total, list(answers)) == (0, [])


def test_a_negative_limit_is_refused(files):
    with pytest.raises(InputError, match="negative"):
        Reasoner(*files).complete("found_in(couch, X)", limit=-1)
