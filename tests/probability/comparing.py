"""A program's probabilities, found in each way that there is. None stands for inconsistent evidence."""

import warnings
from contextlib import suppress

import numpy as np
import pytest
from problog import get_evaluatable
from problog.errors import InconsistentEvidenceError
from problog.program import PrologString

from pyreason import InputError
from pyreason.budget import Budget
from pyreason.engine.grounding import Request, ground
from pyreason.language.writing import term_text
from pyreason.proofs.probability.attempts import Attempts
from pyreason.proofs.probability.grounding import Grounding, atom_scores, evidence_nodes
from pyreason.proofs.probability.intervals import Intervals
from pyreason.proofs.probability.problem import Problem


class OnlyBounds(Exception):
    pass


def by_pyreason(reasoner, goal=None, force_prolog=False):
    reasoner._theory.force_prolog = force_prolog
    try:
        answers = list(reasoner.ask(goal, proofs=0))
    except InputError as error:
        if "inconsistent" not in str(error):
            raise
        return None
    if any(answer.bounds for answer in answers):
        raise OnlyBounds
    return {term_text(answer.goal): answer.score for answer in answers}


def by_problog(source):
    with warnings.catch_warnings(), suppress(InconsistentEvidenceError):
        warnings.filterwarnings("ignore", "The use of")
        found = get_evaluatable("sdd").create_from(PrologString(source)).evaluate()
        return {str(atom): probability for atom, probability in found.items()}
    return None


def agree(first, second, tolerance=1e-7):
    """An answer at 0 need not be listed."""
    if first is None or second is None:
        return first is second
    first, second = ({name.replace(" ", ""): value for name, value in each.items()} for each in (first, second))
    return all(first.get(name, 0) == pytest.approx(second.get(name, 0), abs=tolerance) for name in first | second)


def problem_of(reasoner):
    """The answers to a program's queries, and the problem whose roots they are."""
    grounded = ground(reasoner._theory, Request(None, "prob", False, (), 0), Budget())
    grounding = Grounding(grounded.best.graph, np.append(grounded.nodes, evidence_nodes(grounded.evidence)))
    roots, evidence = grounding.atoms(grounded.nodes), grounding.literals(grounded.evidence)
    names = [term_text(goal) for goal in grounded.instances(np.arange(len(roots)))]
    return names, Problem.of(grounding.program, roots, evidence, atom_scores(grounded.best, grounding.program))


def all_bounds(reasoner):
    """Each answer with each pair of bounds that would be reported if compiling it were out of reach."""
    names, problem = problem_of(reasoner)
    roots, intervals = problem.roots, Intervals.of(problem.read_once, problem.roots)
    intervals.settle()
    low, high = intervals.low[roots], intervals.high[roots]
    if problem.evidence is not None:
        given = problem.is_conditional[roots]
        low[given], high[given] = intervals.given(problem.evidence, roots[given])
    yield from zip(names, low, high, strict=True)
    named = dict(zip(roots.tolist(), names, strict=True))
    for found in Attempts(problem).narrowing(list(named), intervals.low, 50_000):
        yield named[found.root], found.low, found.high


def unsound_bounds(reasoner, exact):
    return [
        (name, low, high)
        for name, low, high in all_bounds(reasoner)
        if not low - 1e-9 <= exact.get(name, 0) <= high + 1e-9
    ]
