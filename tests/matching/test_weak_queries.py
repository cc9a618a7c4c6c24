import pytest

from pyreason import InputError, MatchSettings, Reasoner
from pyreason.kb.store import KnowledgeBase
from pyreason.matching.neighbours import NeighbourTable
from pyreason.matching.runtime import OnnxModel

FACTS = "state(sofa, soft). state('is safe', glad). state(violin, loud). "


def answers(reasoner, goal):
    return {answer.bindings["X"]: answer.score for answer in reasoner.ask(goal)}


def test_answers_show_the_names_that_were_asked():
    assert "Alex gives Jesse a gift" in answers(Reasoner(), "x_want(~'Alex thanks Jesse', X)")


def test_only_cosine_proves_through_a_negation():
    goal = "state(~'is not safe', X)"
    assert answers(Reasoner(source=FACTS), goal) == {}
    assert list(answers(Reasoner(source=FACTS, matching=MatchSettings(matcher="cosine")), goal)) == ["glad"]


def test_ten_neighbours_of_three_symbols_are_three():
    table = NeighbourTable(KnowledgeBase.empty(), MatchSettings(matcher="cosine", threshold=0), ["cat", "dog", "cow"])
    assert sorted(table.neighbours(["animal"])[1]) == [0, 1, 2]


def test_a_phrase_has_the_same_answers_alone_and_in_a_batch():
    goals = [f"x_want(~'{name} {verb} Jesse', X)" for name in ("Alex", "Kim") for verb in ("thanks", "thanked", "hugs")]
    together = [[(answer.goal, answer.score) for answer in found] for found in Reasoner().ask_many(goals)]
    assert together == [[(answer.goal, answer.score) for answer in Reasoner().ask(goal)] for goal in goals]
    assert together[0]


def test_a_query_scores_a_match_as_the_matcher_does():
    verdict = NeighbourTable(KnowledgeBase.empty(), MatchSettings()).verdict("couch", "sofa")
    assert answers(Reasoner(source=FACTS), "state(~couch, X)") == {"soft": pytest.approx(verdict.score)}


def test_a_synonym_is_found_behind_nearer_vectors():
    atoms = ["pail", *(f"bucket {number}" for number in range(20))]
    assert NeighbourTable(KnowledgeBase.empty(), MatchSettings(neighbours=1), atoms).neighbours(["bucket"])[1] == [0]


def test_rule_files_declare_matches_and_refusals():
    reasoner = Reasoner(source=FACTS + ":- no_match(sofa, couch). :- match(violin, axe, 0.3).")
    assert answers(reasoner, "state(~couch, X)") == {}
    assert answers(reasoner, "state(~axe, X)") == {"loud": pytest.approx(0.3)}


def test_near_misses_say_why():
    table = NeighbourTable(KnowledgeBase.empty(), MatchSettings(), ["is not safe", "safe", "banana"])
    misses = {other: verdict.reason for other, verdict in table.near_misses("is safe")}
    assert list(misses) == ["is not safe", "banana"]
    assert misses["is not safe"] == "only one is negated"


class SameInitial:
    name, threshold = "initials", 0.5

    def __init__(self, score):
        self.score = score

    def judge(self, pairs):
        return [(self.score * (pair.left[0] == pair.right[0]), "by initials") for pair in pairs]


def test_a_matcher_of_ones_own_decides():
    reasoner = Reasoner(source=FACTS, matching=MatchSettings(matcher=SameInitial(0.75)))
    assert answers(reasoner, "state(~vase, X)") == {"loud": pytest.approx(0.75)}


@pytest.mark.parametrize("score", [2, -1, float("nan")])
def test_a_matcher_must_give_probabilities(score):
    reasoner = Reasoner(source=FACTS, matching=MatchSettings(matcher=SameInitial(score)))
    with pytest.raises(InputError, match="the matcher initials must give each pair one score from 0 to 1"):
        reasoner.ask("state(~vase, X)")


def test_reloading_keeps_the_encoder_and_sees_new_atoms(tmp_path, monkeypatch):
    file = tmp_path / "rules.pl"
    file.write_text(FACTS)
    reasoner = Reasoner(file)
    assert answers(reasoner, "state(~automobile, X)") == {}
    file.write_text(FACTS + "state(car, fast).")
    monkeypatch.delattr(OnnxModel, "__init__")
    reasoner.reload()
    assert list(answers(reasoner, "state(~automobile, X)")) == ["fast"]
