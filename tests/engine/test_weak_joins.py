"""Weak goals against the same programs with their matches spelled out, in ProbLog."""

import itertools
import random

import pytest
from oracles import problog_scores, scores

from pyreason import MatchSettings, Reasoner

SYMBOLS = "abcd"


class NothingMatches:
    """Leaves only the declared matches."""

    name, threshold = "nothing", 0.5

    def judge(self, pairs):
        return [(0.0, "not declared")] * len(pairs)


def programs(seed, rules, spelled_out):
    rng = random.Random(seed)
    pairs = list(itertools.product(SYMBOLS, SYMBOLS))
    facts = "".join(f"{rng.choice([0.9, 0.6])}::{name}({x}, {y}).\n" for name in "pq" for x, y in rng.sample(pairs, 4))
    matches = [(*pair, rng.choice([0.8, 0.7])) for pair in rng.sample(list(itertools.combinations(SYMBOLS, 2)), 3)]
    ours = "".join(f":- match({x}, {y}, {score}).\n" for x, y, score in matches)
    theirs = "".join(f"{score}::near({x}, {y}).\n" for x, y, score in matches) + "".join(
        f"m({x}, {x}).\n" for x in SYMBOLS
    )
    theirs += "m(X, Y) :- near(X, Y).\nm(X, Y) :- near(Y, X).\n"
    return facts + ours + rules, facts + theirs + spelled_out


@pytest.mark.parametrize(
    ("soft", "goal", "rules", "spelled_out"),
    [
        (False, "g(a,Y)", "g(X, Y) :- p(~X, Y).", "g(X, Y) :- m(X, A), p(A, Y)."),
        (False, "g(X,Y)", "g(X, Y) :- p(~X, Y).", "g(X, Y) :- p(X, Y)."),
        (False, "g(X)", "g(X) :- p(~X, ~b), q(X, _).", "g(X) :- q(X, _), m(X, A), m(b, B), p(A, B)."),
        (False, "g(Y)", "g(Y) :- h(X, Y), q(a, X). h(X, Y) :- p(~X, Y).", "g(Y) :- q(a, X), m(X, A), p(A, Y)."),
        (False, "g(X)", "g(X) :- p(~X, _), q(~X, _).", "g(X) :- p(X, _), q(X, _)."),
        (False, "g(X,Y)", "g(X, Y) :- p(~X, Y), q(~Y, X).", "g(X, Y) :- p(A, Y), q(B, X), m(X, A), m(Y, B)."),
        (False, "g(X)", "g(X) :- p(X, ~X).", "g(X) :- p(X, A), m(X, A)."),
        (False, "g(X)", "g(X) :- \\+ p(~X, _), q(X, _).", "g(X) :- q(X, _), \\+ n(X). n(X) :- m(X, A), p(A, _)."),
        (False, "g(Y)", "g(Y) :- h(~a, Y). h(X, Y) :- p(Y, X).", "g(Y) :- m(a, A), p(Y, A)."),
        (
            False,
            "g(a,Y)",
            "g(X, Y) :- p(~X, Y). g(X, Z) :- g(X, Y), g(Y, Z).",
            "g(a, Y) :- m(a, A), p(A, Y). g(a, Z) :- g(a, Y), m(Y, A), p(A, Z).",
        ),
        (
            False,
            "g(a,Y)",
            "g(X, Y) :- q(~X, Y). 0.5::g(X, Z) :- p(~X, Y), g(Y, Z).",
            "g(X, Y) :- m(X, A), q(A, Y). w(X, Y) :- m(X, A), p(A, Y). 0.5::g(X, Z) :- w(X, Y), g(Y, Z).",
        ),
        (True, "g(a,Z)", "g(X, Z) :- p(X, Y), q(Y, Z).", "g(X, Z) :- m(X, A), p(A, Y), m(Y, B), q(B, Z)."),
        (True, "g(X,Z)", "g(X, Z) :- p(X, Y), h(Y, Z). h(Y, Z) :- q(Y, Z).", "g(X, Z) :- p(X, Y), m(Y, B), q(B, Z)."),
        (
            True,
            "g(a)",
            "g(X) :- \\+ q(X, c), p(X, b).",
            "g(X) :- m(X, A), m(b, B), p(A, B), \\+ n(X). n(X) :- m(X, A), m(c, C), q(A, C).",
        ),
        (
            True,
            "p(a,Y)",
            "p(X, Z) :- p(X, Y), p(Y, Z).",
            "t(a, Y) :- m(a, A), p(A, Y). t(a, Z) :- t(a, Y), m(Y, A), p(A, Z).",
        ),
    ],
)
def test_a_weak_goal_is_a_join_through_matches(soft, goal, rules, spelled_out):
    answered = 0
    for seed in range(5):
        ours, theirs = programs(seed, rules, spelled_out)
        answers = Reasoner(source=ours, matching=MatchSettings(matcher=NothingMatches())).ask(goal, soft=soft)
        expected = problog_scores(theirs, goal.replace("p(", "t("))
        assert scores(answers) == pytest.approx({atom.replace("t(", "p("): p for atom, p in expected.items()}), ours
        answered += len(expected)
    assert answered


def test_a_weak_proof_shows_the_match_and_the_answer_has_the_askers_names():
    answers = Reasoner(kb="starter").ask("x_want(~'Alex thanks Jesse', X)")
    answer = next(answer for answer in answers if answer.bindings["X"] == "Alex gives Jesse a gift")
    match, fact = answer.proofs[0].root.premises
    assert (match.kind, match.goal.args) == ("match", ("Alex thanks Jesse", "PersonX thanks PersonY"))
    assert fact.goal.args == ("PersonX thanks PersonY", "PersonX gives PersonY a gift")
    assert answer.score == pytest.approx(match.probability * fact.probability)


def test_a_plural_inherits_the_exception_of_the_word_that_it_matches():
    reasoner = Reasoner(kb="starter", source="flies(X) :- is_a(X, bird), \\+ not_capable_of(X, fly).")
    assert scores(reasoner.ask("flies(robins)", soft=True))["flies(robins)"] > 0.5
    assert scores(reasoner.ask("flies(penguins)", soft=True)).get("flies(penguins)", 0) < 0.01
    assert reasoner.ask("flies(robins)").total == 0


def test_a_marked_string_is_read_as_an_atom():
    reasoner = Reasoner(source='v(sofa, soft). u(X) :- v(~"couch", X).')
    assert [reasoner.ask(goal).total for goal in ('v(~"couch", X)', "u(X)", 'v("sofa", X)')] == [1, 1, 0]


def test_a_double_mark_is_one_mark_and_a_mark_in_data_is_a_term():
    reasoner = Reasoner(source="v(sofa, soft).")
    assert [reasoner.ask(goal).total for goal in ("v(~ ~couch, X)", "member(Y, [~couch]), v(~Y, X)")] == [1, 0]


def test_numbers_match_only_themselves():
    reasoner = Reasoner(source="v(1, one). v(1.0, float). v('1', text).")
    assert [(answer.bindings["X"], answer.score) for answer in reasoner.ask("v(~1, X)")] == [("one", 1)]
