from math import comb

import numpy as np
import pytest
from comparing import by_pyreason

from pyreason import InputError, Reasoner


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("0.2::x. 0.6::y. q :- \\+y, y, x.", 0),
        ("0.5::a. 0.5::b. 0.5::c. q :- a, b. q :- a, c.", 0.375),
        ("0.5::q. 0.5::q.", 0.75),
        ("0.3::a; 0.5::b. q :- a. q :- b.", 0.8),
        ("0.3::a; 0.5::b. q :- a, b.", 0),
        ("0.3::a; 0.5::q. evidence(a, false).", 0.5 / 0.7),
        ("0.1::q. 0.2::b. alarm :- q ; b. evidence(alarm).", 0.1 / 0.28),
        ("0.5::a. q :- r. r :- q. r :- a.", 0.5),
        ("q :- r. r :- q.", 0),
        ("0.5::m(1, 2). 0.4::m(2, 3). win(X) :- m(X, Y), \\+ win(Y). q :- win(1).", 0.3),
    ],
)
def test_small_programs(source, expected):
    assert by_pyreason(Reasoner(source=f"{source} query(q).")) == {"q": pytest.approx(expected)}


def test_a_long_markov_chain():
    source = """0.3::on(0).
        0.9::on(T) :- T > 0, S is T - 1, on(S).
        0.2::on(T) :- T > 0, S is T - 1, \\+ on(S)."""
    expected = np.array([0.3, 0.7]) @ np.linalg.matrix_power([[0.9, 0.1], [0.2, 0.8]], 40)
    assert by_pyreason(Reasoner(source=source), "on(40)") == {"on(40)": pytest.approx(expected[0], abs=1e-12)}


def test_a_hidden_markov_model_follows_the_forward_algorithm_whatever_the_order_of_evidence():
    rng, steps = np.random.default_rng(0), 25
    moves, shows = (np.array([rng.permutation([0.1, 0.2, 0.3, 0.4]) for _ in range(4)]) for _ in range(2))
    seen = rng.integers(4, size=steps)

    def drawn(name, weights):
        return "; ".join(f"{weight}::{name}(T, {value})" for value, weight in enumerate(weights))

    lines = ["state(0, 0).", *(f"next({t}, {t + 1}). evidence(sign({t}, {seen[t]}))." for t in rng.permutation(steps))]
    lines += [f"{drawn('state', moves[i])} :- next(S, T), state(S, {i})." for i in range(4)]
    lines += [f"{drawn('sign', shows[i])} :- state(T, {i})." for i in range(4)]
    belief = np.eye(4)[0]
    for sign in seen:
        belief = (belief * shows[:, sign]) @ moves
    expected = {f"state({steps}, {i})": share for i, share in enumerate(belief / belief.sum())}
    assert by_pyreason(Reasoner(source="\n".join(lines)), f"state({steps}, X)") == pytest.approx(expected)


def test_evidence_too_unlikely_for_a_float_still_conditions():
    signs = "".join(f"s({i}). evidence(sign({i})).\n" for i in range(400))
    source = f"0.5::ill. 0.01::sign(I) :- s(I), ill. 0.01001::sign(I) :- s(I), \\+ ill.\n{signs}"
    assert by_pyreason(Reasoner(source=source), "ill") == {"ill": pytest.approx(1 / (1 + 1.001**400))}


def test_reachability_in_a_complete_graph_follows_gilberts_recurrence():
    size, fails = 7, 0.7
    edges = "".join(f"0.3::e({i}, {j}).\n" for i in range(size) for j in range(i))
    reasoner = Reasoner(source=f"{edges}at(0). at(Y) :- at(X), (e(X, Y) ; e(Y, X)).")
    joined = {}
    for n in range(1, size + 1):
        joined[n] = 1 - sum(comb(n - 1, k - 1) * joined[k] * fails ** (k * (n - k)) for k in range(1, n))
    apart = sum(comb(size - 2, k - 1) * joined[k] * fails ** (k * (size - k)) for k in range(1, size))
    assert by_pyreason(reasoner, "at(1)") == {"at(1)": pytest.approx(1 - apart)}


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (["a", "\\+ a"], "it cannot be that a is false while a is true"),
        (["c", "a", "b", "d"], "it cannot be that b is true while c is true and a is true"),
        (["c", "never"], "it cannot be that never is true"),
        (["\\+ sure"], "it cannot be that sure is false"),
    ],
)
def test_inconsistent_evidence_is_named(evidence, cause):
    reasoner = Reasoner(source="0.3::a; 0.5::b. 0.5::c. 0.5::d. 0.5::q. never :- c, \\+ c. sure.")
    with pytest.raises(InputError) as raised:
        reasoner.ask("q", evidence=evidence)
    assert str(raised.value) == f"the evidence is inconsistent: {cause}"


def test_a_cycle_through_negation_is_printed_with_its_lines():
    with pytest.raises(InputError, match="negation") as raised:
        Reasoner(source="a :- \\+b.\nb :- c.\nc :- a.").ask("a")
    assert all(f"<source>:{line}" in str(raised.value) for line in (1, 2, 3))
