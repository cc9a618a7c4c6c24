from itertools import product
from math import inf, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyreason import Reasoner
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.expansion import expanded_probabilities
from pyreason.proofs.probability.read_once import ReadOnce

CHOICES = 8
FORMULAS = st.lists(st.lists(st.integers(0, 2 * CHOICES - 1), max_size=4), min_size=1, max_size=10)


def expanded(weights, formulas, deadline=inf):
    rules = [(len(weights) + number, body) for number, formula in enumerate(formulas) for body in formula]
    program = GroundProgram(
        np.append(weights, np.zeros(len(formulas))),
        np.array([head for head, _ in rules]),
        np.array([len(body) for _, body in rules]),
        np.array([literal for _, body in rules for literal in body], np.int64),
    )
    return expanded_probabilities(ReadOnce(program), len(weights) + np.arange(len(formulas)), deadline)


def over_every_world(weights, formula, exceptions=()):
    def is_true(bodies, world):
        return any(all(world[literal >> 1] != literal & 1 for literal in body) for body in bodies)

    return sum(
        prod(weight if holds else 1 - weight for weight, holds in zip(weights, world, strict=True))
        for world in product([0, 1], repeat=len(weights))
        if is_true(formula, world) and not any(is_true(exception, world) for exception in exceptions)
    )


@given(st.lists(st.floats(0.01, 0.99), min_size=CHOICES, max_size=CHOICES), st.lists(FORMULAS, min_size=1, max_size=4))
def test_expansion_gives_the_sum_over_every_world(weights, formulas):
    expected = [over_every_world(weights, formula) for formula in formulas]
    assert expanded(weights, formulas) == pytest.approx(expected, rel=1e-10, abs=0)


@given(
    st.lists(st.floats(0.01, 0.99), min_size=CHOICES, max_size=CHOICES),
    st.lists(st.tuples(FORMULAS, st.sets(st.integers(0, 2))), min_size=1, max_size=3),
    st.lists(FORMULAS, min_size=3, max_size=3),
)
def test_exceptions_that_share_choices_with_a_formula_give_the_sum_over_every_world(weights, defaults, exceptions):
    formulas = [
        [body + [2 * (CHOICES + each) + 1 for each in named] for body in formula] for formula, named in defaults
    ]
    expected = [over_every_world(weights, formula, [exceptions[each] for each in named]) for formula, named in defaults]
    assert expanded(weights, exceptions + formulas)[3:] == pytest.approx(expected, rel=1e-7, abs=0)


def test_for_all_is_exact_over_a_large_class():
    members = "".join(f"0.3::member_of({n}, k). 0.99::fine({n}). " for n in range(2000))
    rule = "all_fine(K) :- member_of(_, K), \\+ (member_of(X, K), \\+ fine(X))."
    (answer,) = Reasoner(source=members + rule).ask("all_fine(K)", proofs=0)
    assert (answer.score, answer.bounds) == (pytest.approx((1 - 0.3 * 0.01) ** 2000 - 0.7**2000), None)


def test_a_hard_formula_is_given_up_and_its_neighbour_is_not():
    hard = (2 * np.random.default_rng(0).integers(0, 80, (400, 3))).tolist()
    found = expanded([0.1] * 80, [hard, [[0, 2], [0, 4]]])
    assert np.isnan(found[0])
    assert found[1] == pytest.approx(0.1 * 0.19)


def test_a_contradiction_is_zero_with_no_sign():
    assert str(Reasoner(source="0.2::x. 0.6::y. g :- \\+y, y, x.").ask("g")[0].score) == "0.0"


def test_nothing_is_split_after_the_deadline():
    assert np.isnan(expanded([0.5] * 3, [[[0, 2], [0, 4]]], deadline=0)).all()


@pytest.mark.parametrize("rules, chance", [("q :- \\+ any.", 1), ("0.5::a. 0.5::b. q :- (a ; b), \\+ any.", 0.75)])
def test_the_negation_of_a_near_certainty_keeps_its_digits(rules, chance):
    facts = "".join(f"0.99::f({number}). " for number in range(12))
    (answer,) = Reasoner(source=f"{facts} any :- f(_). {rules}").ask("q")
    assert answer.score == pytest.approx(chance * 1e-24, rel=1e-9, abs=0)


def test_an_exception_that_is_nearly_certain_keeps_its_digits():
    facts = "".join(f"0.99::f({number}). " for number in range(12))
    (answer,) = Reasoner(source=f"{facts} 0.5::a. any :- f(_). odd :- a, any. q :- a, \\+ odd.").ask("q")
    assert answer.score == pytest.approx(0.5e-24, rel=1e-9, abs=0)
