"""Every order of a Datalog body gives the same answers, whichever grounder takes it."""

from itertools import permutations

import pytest
from random_programs import DECLARED_MATCHES_ONLY

from pyreason import Reasoner

FACTS = r"""
:- match(a, c, 0.9). :- match(d, e, 0.8).
0.5::r(a). s(c, d). s(b, f). t(e, g). t(f, h).
"""
Q_FOR_THE_CHAINER = "q(a). q(b)."
Q_FOR_PROLOG = "q(X) :- member(X, [a, b])."


@pytest.mark.parametrize("q", [Q_FOR_THE_CHAINER, Q_FOR_PROLOG], ids=["chainer", "prolog"])
@pytest.mark.parametrize(
    ("goals", "expected"),
    [
        (["Y = X", r"Y \== a", "q(X)"], {"b": 1}),
        (["Y = Z", "Z = X", r"\+ r(Y)", "q(X)"], {"a": 0.5, "b": 1}),
        ([r"(X \== a ; false)", "q(X)"], {"b": 1}),
        ([r"possibly((X \== a, q(X)))", "q(X)"], {"b": 1}),
        (["stored(s(~Y, X))", "q(Y)"], {"d": 0.9, "f": 1}),
        (["possibly(s(~Y, X))", "q(Y)"], {"d": 1, "f": 1}),
        (["Y = Z", "s(~Y, X)", "q(Z)"], {"d": 0.9, "f": 1}),
        (["s(~Y, X)", r"X \== f", "q(Y)"], {"d": 0.9}),
        (["s(~Y, Z)", "t(~Z, X)", "q(Y)"], {"g": 0.72, "h": 1}),
    ],
)
def test_the_order_of_goals_does_not_matter(q, goals, expected):
    bodies = [", ".join(order) for order in permutations(goals)]
    rules = "".join(f"p({number}, X) :- {body}.\n" for number, body in enumerate(bodies))
    reasoner = Reasoner(source=f"{FACTS}{q}\n{rules}", matching=DECLARED_MATCHES_ONLY)
    for number, body in enumerate(bodies):
        answers = reasoner.ask(f"p({number}, X)")
        assert {answer.bindings["X"]: answer.score for answer in answers} == pytest.approx(expected), body
        assert "$" not in str(answers), body
    assert reasoner.verify(reasoner.ask("p(_, X)"))


@pytest.mark.parametrize("failure", ["fail", "false"])
def test_a_branch_that_fails_keeps_its_side_effects(failure):
    rules = rf"note(N) :- assertz(seen(N)). p(X) :- (note(1), {failure} ; X \== a, q(X))."
    assert Reasoner(source=f"{Q_FOR_PROLOG} {rules}").ask("p(X), seen(N)")[0].bindings == {"X": "b", "N": 1}
