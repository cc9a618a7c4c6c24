"""A quick share of benchmarks/agreement.py."""

from contextlib import suppress
from functools import cache
from itertools import count, islice

import brute_force
import pytest
from comparing import agree, all_bounds, by_problog, by_pyreason, problem_of, unsound_bounds
from random_programs import random_program

from pyreason.proofs.probability.attempts import Attempts
from pyreason.proofs.probability.diagrams import Limit
from pyreason.proofs.probability.layouts import depth_first, strategies


@cache
def case(number):
    """The reasoner of a program that is small enough for the oracles, its probabilities, and the program."""
    seeds = count(1000 * number)
    while True:
        program = random_program(next(seeds))
        if len(brute_force.ground_rules(program)) > 30:
            continue
        with suppress(brute_force.TooLarge):
            exact = brute_force.probabilities(program, 2**16)
            return program.reasoner(), exact, program


def consistent(how_many):
    return islice((each for each in map(case, count()) if each[1]), how_many)


def test_every_world_gives_the_same_probabilities():
    for reasoner, exact, program in map(case, range(150)):
        assert agree(by_pyreason(reasoner), exact, 1e-12), program.source


def test_problog_gives_the_same_probabilities():
    for reasoner, _, program in map(case, range(60)):
        assert agree(by_pyreason(reasoner), by_problog(program.without_marks().source)), program.source


def test_the_prolog_grounder_gives_the_same_probabilities():
    for _, exact, program in map(case, range(100)):
        assert agree(by_pyreason(program.reasoner(), force_prolog=True), exact, 1e-12), program.source


def test_problog_gives_the_same_probabilities_on_the_ground_program():
    for reasoner, exact, program in consistent(60):
        assert agree(by_problog(reasoner.ground_program()), exact), program.source


def test_every_vtree_gives_the_same_probabilities():
    for reasoner, exact, program in consistent(40):
        names, problem = problem_of(reasoner)
        attempts = Attempts(problem)
        for name, root in zip(names, problem.roots.tolist(), strict=True):
            task = attempts.task([root])
            for strategy in [depth_first, *strategies(task)]:
                (found,) = attempts.exactly([root], task, strategy, Limit())
                assert found.low == pytest.approx(exact.get(name, 0)), program.source


def test_bounds_hold_the_exact_value():
    for reasoner, exact, program in consistent(120):
        assert not unsound_bounds(reasoner, exact), program.source


def test_those_bounds_are_often_neither_exact_nor_empty():
    widths = [high - low for reasoner, _, _ in consistent(40) for _, low, high in all_bounds(reasoner)]
    assert sum(1e-6 < width < 0.9 for width in widths) > 40
