"""Guesses, from a program's shape, at whether compiling it will end soon. They decide only how long to try."""

import numpy as np

from pyreason.arrays import Flags, Ints, distinct
from pyreason.components import strong_components
from pyreason.proofs.ground import GroundProgram, Groups
from pyreason.proofs.probability.layouts import is_narrow
from pyreason.proofs.probability.rules import Task

FEW_CHOICES = 20
"""No operation on a diagram over so few takes long, whatever the vtree."""

_MANAGEABLE_CHOICES = 40
_NARROW_CYCLE = 5
_NARROW = 14
_LONG_WAIT = 30.0
_SHORT_WAIT = 8.0
_LARGE_CYCLE_CHOICES = 500
_HOPELESS_WIDTH = 20


def worth_waiting(task: Task) -> float:
    """The seconds that the task deserves beyond those that any gets."""
    if len(task.choices) <= _MANAGEABLE_CHOICES:
        return _LONG_WAIT
    for component in task.components:
        members = set(component)
        cycle = {atom: task.neighbours[atom] & members for atom in component} if len(members) > _NARROW_CYCLE else {}
        if not is_narrow(cycle, _NARROW_CYCLE):
            return 0.0
    if is_narrow(task.neighbours, _NARROW):
        return _LONG_WAIT if task.has_negation and not task.has_cycle else _SHORT_WAIT
    # Atoms that exclude each other, as a variable's values do, make a program look wider than it is.
    return _SHORT_WAIT if task.has_negation else 0.0


def behind_hopeless_cycles(program: GroundProgram, may_cycle: Flags) -> Flags:
    """Marks the atoms that depend on a densely connected cycle through many choices."""
    heads, is_choice = program.heads.take(program.owners), program.is_choice.take(program.atoms)
    hopeless = []
    if (may_cycle.take(heads) & is_choice).sum() >= _LARGE_CYCLE_CHOICES:
        links = may_cycle.take(program.atoms)
        cycles = _cycle_numbers(heads[links], program.atoms[links], program.atom_count)
        inside = cycles.take(heads) == cycles.take(program.atoms)
        chancy = program.rules_with(inside).take(program.owners) & is_choice
        pairs = distinct(cycles.take(heads[chancy]) * program.atom_count + program.atoms[chancy])
        first, second = heads[inside], program.atoms[inside]
        edges = Groups(cycles.take(first), program.atom_count)
        for cycle in (np.bincount(pairs // program.atom_count) >= _LARGE_CYCLE_CHOICES).nonzero()[0].tolist():
            rows = edges.of(cycle)
            if not is_narrow(_undirected(first[rows], second[rows]), _HOPELESS_WIDTH):
                hopeless.append(first[rows[0]])
    return program.dependents(np.array(hopeless, np.int64))


def _cycle_numbers(sources: Ints, targets: Ints, count: int) -> Ints:
    """A number for each vertex, which is the same within a strongly connected component."""
    edges = Groups(sources, count)
    starts, successors = edges.starts.tolist(), targets.take(edges.order).tolist()
    numbers = np.arange(count)
    for members in strong_components(distinct(targets).tolist(), lambda at: successors[starts[at] : starts[at + 1]]):
        if len(members) > 1:
            numbers[members] = members[0]
    return numbers


def _undirected(first: Ints, second: Ints) -> dict[int, set[int]]:
    graph: dict[int, set[int]] = {}
    for one, other in zip(first.tolist(), second.tolist(), strict=True):
        if one != other:
            graph.setdefault(one, set()).add(other)
            graph.setdefault(other, set()).add(one)
    return graph
