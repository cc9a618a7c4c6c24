"""Vtrees from a program's structure. The size of a decision diagram depends on little else, and no one way wins."""

from collections.abc import Callable, Iterable, Mapping, Set
from heapq import heapify, heappop, heappush
from typing import Literal, NamedTuple, TypeAlias

from pyreason.components import strong_components
from pyreason.proofs.probability.rules import Task

Graph: TypeAlias = Mapping[int, Set[int]]

STRATEGY_COUNT = 4

_NARROW = 6
_WIDEST = 40
_HUB = 64


class Layout(NamedTuple):
    order: list[int]
    """Every atom of a task. Its choices are the vtree's leaves, from left to right."""
    shape: Literal["right", "balanced"] | list[tuple[int, int]]
    """A list gives the children of each inner node, the root last: `~atom` for a leaf, else an index into the list."""


Strategy: TypeAlias = Callable[[Task], Layout]


def strategies(task: Task) -> list[Strategy]:
    """The likeliest to win comes first."""
    if not task.has_cycle and not task.has_negation:
        return [latest_on_top, decomposed, earliest_on_top, balanced]
    if task.has_cycle or is_narrow(task.neighbours, _NARROW):
        return [decomposed, latest_on_top, earliest_on_top, balanced]
    return [balanced, decomposed, earliest_on_top, latest_on_top]


def depth_first(task: Task) -> Layout:
    return Layout(task.atoms[::-1], "right")


def balanced(task: Task) -> Layout:
    """For variables with many values, as in a hidden Markov model. Each observation stays beside its causes."""
    rules, depths = task.rules, dict[int, int]()
    for component in task.components:
        below = (depths.get(premise, 0) for atom in component for premise in task.premises(atom))
        depths.update(dict.fromkeys(component, 1 + max(below, default=0)))

    def shallow_first(atom: int) -> Iterable[int]:
        premises = task.premises(atom)
        return sorted(premises, key=lambda each: (not rules[each], depths[each])) if len(rules[atom]) == 1 else premises

    return Layout([atom for part in strong_components(task.targets, shallow_first) for atom in part], "balanced")


def latest_on_top(task: Task) -> Layout:
    """For chains and grids: each atom's diagram is a few new nodes above those of its premises."""
    return Layout(_sweep(task)[::-1], "right")


def earliest_on_top(task: Task) -> Layout:
    """For networks with much evidence, where the diagram tracks the values of the atoms so far."""
    return Layout(_sweep(task), "right")


def decomposed(task: Task) -> Layout:
    """Follows a tree decomposition, with the choices that separate parts above those parts."""
    bags = elimination(task.neighbours, _WIDEST)
    for earlier, atom in enumerate(rest := [atom for atom in task.atoms if atom not in bags], 1):
        bags[atom] = set(rest[earlier : earlier + 1])
    turn = {atom: i for i, atom in enumerate(bags)}
    top = -1
    children: dict[int, list[int]] = {atom: [] for atom in (*bags, top)}
    for atom, bag in bags.items():
        children[min(bag, key=turn.__getitem__, default=top)].append(atom)

    inner: list[tuple[int, int]] = []
    subtrees: dict[int, int] = {}
    sizes: dict[int, int] = {}
    for atom, below in children.items():
        below.sort(key=sizes.__getitem__)
        own = [~atom] if atom != top and not task.rules[atom] else []
        sizes[atom] = len(own) + sum(sizes[child] for child in below)
        parts = own + [subtrees[child] for child in below if sizes[child]]
        while len(parts) > 1:
            inner.append((parts[-2], parts[-1]))
            parts[-2:] = [len(inner) - 1]
        if parts:
            subtrees[atom] = parts[0]

    order, pending = [], children[top][::-1]
    while pending:
        order.append(pending.pop())
        pending += children[order[-1]][::-1]
    return Layout(order, inner or "right")


def elimination(graph: Graph, widest: int) -> dict[int, set[int]]:
    """Remove the vertex of least degree and join its neighbours, until all that are left have more than `widest`.

    Returns the removed vertices in turn, each with the neighbours that it had then.
    """
    left = {vertex: set(others) for vertex, others in graph.items()}
    ranks = {vertex: i for i, vertex in enumerate(graph)}
    queue = [(len(others), ranks[vertex], vertex) for vertex, others in left.items()]
    heapify(queue)
    bags: dict[int, set[int]] = {}
    while queue and queue[0][0] <= widest:
        degree, _, vertex = heappop(queue)
        if vertex in left and degree == len(left[vertex]):
            bags[vertex] = bag = left.pop(vertex)
            for other in bag:
                joined = left[other]
                joined |= bag
                joined.remove(other)
                joined.remove(vertex)
                heappush(queue, (len(joined), ranks[other], other))
    return bags


def is_narrow(graph: Graph, widest: int) -> bool:
    """Whether a tree decomposition of that width is easy to find."""
    return len(elimination(graph, widest)) == len(graph)


def _sweep(task: Task) -> list[int]:
    """An order in which few atoms at a time have neighbours on both sides. It starts at the sources."""
    neighbours = task.neighbours
    joints = {atom: i for i, atom in enumerate(task.atoms) if task.rules[atom] or 3 < len(neighbours[atom]) < _HUB}
    turns = _narrowest_first({atom: neighbours[atom] & joints.keys() for atom in joints}, joints)

    def place(atom: int) -> int:
        if atom in turns:
            return 2 * turns[atom]
        return 2 * max([turns.get(other, 0) for other in neighbours[atom]], default=0) + 1

    return sorted(task.atoms, key=place)


def _narrowest_first(graph: Graph, starts: Iterable[int]) -> dict[int, int]:
    """Numbers the vertices, always taking the one next to those so far that widens their border least."""
    unplaced = {vertex: len(others) for vertex, others in graph.items()}
    closes = dict.fromkeys(graph, 0)
    met: dict[int, int] = {}
    turns: dict[int, int] = {}
    queue: list[tuple[int, int, int]] = []

    def offer(vertex: int) -> None:
        heappush(queue, ((unplaced[vertex] > 0) - closes[vertex], met.setdefault(vertex, len(turns)), vertex))

    for start in starts:
        offer(start)
        while queue:
            vertex = heappop(queue)[2]
            if vertex in turns:
                continue
            turns[vertex] = len(turns)
            for other in graph[vertex]:
                unplaced[other] -= 1
                if other not in turns:
                    offer(other)
            for placed in (vertex, *graph[vertex]):
                if placed in turns and unplaced[placed] == 1:
                    last = next(other for other in graph[placed] if other not in turns)
                    closes[last] += 1
                    offer(last)
    return turns
