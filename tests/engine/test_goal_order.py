"""Every order of a Datalog body gives the same answers, whichever grounder takes it."""

from itertools import permutations

import pytest
from oracles import problog_scores, scores, swipl_lines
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


@pytest.mark.parametrize(
    "body",
    [
        r"note(1), ({} ; q(X))",
        r"q(Y), note(Y), (note(2), {} ; note(3), q(X)), note(X)",
        r"(note(1) ; note(2)), (q(X) ; {})",
    ],
)
def test_waiting_repeats_no_side_effect_and_keeps_prologs_order(body, tmp_path):
    program = (
        f"{Q_FOR_PROLOG} note(N) :- assertz(seen(N)). all(Xs-Ns) :- findall(X, p(X), Xs), findall(N, seen(N), Ns)."
    )
    in_order, waiting = (body.format(goals) for goals in (r"q(X), X \== a", r"X \== a, q(X)"))
    expected = swipl_lines(f"{program} p(X) :- {in_order}.", "all(A), print(all(A)), nl", tmp_path)
    assert list(scores(Reasoner(source=f"{program} p(X) :- {waiting}.").ask("all(A)"))) == expected


WEAK_FACTS = "0.8::s(a). s(c). u(b). 0.5::u(c). k(a). k(c). t(a, d). t(c, d). v(e).\n"
MATCHES = ":- match(a, b, 0.9). :- match(d, e, 0.7). w(X) :- u(~X).\n"
SPELLED_OUT = "0.9::ab. 0.7::de. m(X, X). m(a, b) :- ab. m(b, a) :- ab. m(d, e) :- de. m(e, d) :- de.\n"


@pytest.mark.parametrize("by_prolog", [False, True], ids=["chainer", "prolog"])
@pytest.mark.parametrize(
    ("goals", "meaning"),
    [
        (["s(~X)", "u(~X)"], "s(X), u(X)"),
        (["s(~X)", "stored(u(~X))"], "s(X), u(X)"),
        (["s(~X)", "X = Y", "u(~Y)"], "s(X), u(X)"),
        (["s(~X)", "w(X)"], "s(X), u(X)"),
        (["s(~X)", "possibly(u(~X))"], "s(X), X = c"),
        (["s(X)", "w(X)"], "s(X), m(X, Y), u(Y)"),
        (["s(~X)", "u(~X)", "k(X)"], "k(X), m(X, Y), s(Y), m(X, Z), u(Z)"),
        (["s(~X)", "u(~X)", "(k(X) ; v(_))"], "k(X), m(X, Y), s(Y), m(X, Z), u(Z) ; s(X), u(X)"),
        (["t(~X, Y)", "u(~X)", "v(~Y)"], "t(X, Y), u(X), m(Y, Z), v(Z)"),
    ],
)
def test_a_variable_that_only_weak_goals_bind_is_exact(goals, meaning, by_prolog):
    expected = problog_scores(f"{WEAK_FACTS}{SPELLED_OUT}p(X) :- {meaning}.", "p(X)")
    for order in permutations(goals):
        source = f"{WEAK_FACTS}{MATCHES}p(X) :- {', '.join(order)}."
        reasoner = Reasoner(source=source, matching=DECLARED_MATCHES_ONLY)
        reasoner._theory.force_prolog = by_prolog
        answers = reasoner.ask("p(X)")
        assert scores(answers) == pytest.approx(expected), order
        assert "$" not in str(answers), order
        assert reasoner.verify(answers), order


def test_beside_a_builtin_a_weak_variable_is_weak_only_if_something_else_binds_it():
    rules = "p(X) :- s(~X), atom_length(X, _), u(~X). made(X) :- atom_concat(a, '', X), s(~X), u(~X)."
    reasoner = Reasoner(source=f"{WEAK_FACTS}{MATCHES}{rules}", matching=DECLARED_MATCHES_ONLY)
    assert scores(reasoner.ask("p(X)")) == {"p(c)": 0.5}
    assert scores(reasoner.ask("p(a)")) == pytest.approx({"p(a)": 0.8 * 0.9})
    assert scores(reasoner.ask("made(X)")) == pytest.approx({"made(a)": 0.8 * 0.9})


@pytest.mark.parametrize("by_prolog", [False, True], ids=["chainer", "prolog"])
@pytest.mark.parametrize(
    "clauses",
    ["0.0::z.", "0.0::z. z :- fail.", "0.0::z :- a.", "0.0::z; 1.0::w.", "0.0::y. z :- y.", "P::z :- P is 1 - 1."],
)
def test_what_has_a_probability_of_zero_is_not_possible(clauses, by_prolog):
    program = f"0.5::a. {clauses} no_z :- \\+ z. no_no_z :- \\+ no_z."
    reasoner = Reasoner(source=program)
    reasoner._theory.force_prolog = by_prolog
    for goal in ("a", "z", "no_z", "no_no_z"):
        can_hold = bool(problog_scores(program, goal))
        assert [reasoner.ask(f"{sign}possibly({goal})").total for sign in ("", "\\+ ")] == [can_hold, not can_hold]
