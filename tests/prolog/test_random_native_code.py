"""Random Datalog programs with every argument wrapped in a term, so that Prolog runs them, against the chainer."""

import re

import pytest
from random_programs import random_program

from pyreason import Reasoner


def wrapped(text):
    return re.sub(r"(?<=[( ])([abcXYZ_])(?=[,)])", r"w(\1)", text)


def results(source):
    return {str(answer.goal): answer.score for answer in Reasoner(source=source).ask(timeout=20)}


def with_negations_last(program):
    """Only in a Datalog body does a negation wait for its variables."""
    clauses = [
        clause._replace(body=tuple(sorted(clause.body, key=lambda goal: goal.negated))) for clause in program.clauses
    ]
    return "\n".join([*map(str, clauses), *(f"query({goal})." for goal in program.queries)])


@pytest.mark.parametrize("is_certain", [True, False])
@pytest.mark.parametrize("seed", range(25))
def test_wrapping_the_arguments_changes_nothing(seed, is_certain):
    source = with_negations_last(random_program(seed, {"negation"}))
    source = re.sub(r"[\d.]+::", "", source) if is_certain else source
    assert results(wrapped(source)) == pytest.approx({wrapped(goal): p for goal, p in results(source).items()})
