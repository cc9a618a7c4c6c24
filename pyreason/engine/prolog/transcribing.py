"""Writes a job's log into the proof graph."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyreason.components import strong_components
from pyreason.engine.datalog.relations import UNBOUND
from pyreason.engine.prolog.log import Log
from pyreason.engine.prolog.steps import ByOrigin, helper_term
from pyreason.engine.prolog.wire import decoded
from pyreason.errors import InputError
from pyreason.language.program import Clause
from pyreason.language.terms import Term
from pyreason.language.writing import term_text
from pyreason.proofs.graph import NEVER, Batch, Chance, ProofGraph
from pyreason.proofs.proof import Step

_FIRST_STRATUM = 1_000_000
_MOST_SHOWN = 12

_Row = tuple[int, int | str, float, list[Any], list[int]]
"""A derivation between nodes. Those whose origin is `not` negate their one premise."""


class Transcriber:
    def __init__(self, graph: ProofGraph, log: Log, origins: Sequence[Clause], replay: Callable[[Term], Step]) -> None:
        self._graph = graph
        self._log = log
        self._origins = origins
        self._replay = replay
        self._nodes: dict[int, int] = {}
        self._negations: dict[int, int] = {}
        self._rows: list[_Row] = []

    def nodes(self, atoms: Sequence[int]) -> list[int]:
        """Give a node to each atom that was logged since the last time, and return the nodes of some."""
        logged, self._log.derivations = self._log.derivations, []
        nodes, first = self._nodes, self._graph.atom_count
        names: list[Any] = []
        for atom, *_ in logged:
            if atom not in nodes:
                nodes[atom] = first + len(names)
                names.append(atom)
        for atom, origin, weight, values, items in logged:
            premises = [
                nodes.get(item, NEVER) if type(item) is int else self._node(item, first, names) for item in items
            ]
            self._rows.append((nodes[atom], origin, weight, values, premises))
        log = self._log
        self._graph.add_atoms(len(names), lambda place: _name(log, names[place]))
        return [nodes.get(atom, NEVER) for atom in atoms]

    def _node(self, item: list[Any], first: int, names: list[Any]) -> int:
        """A goal that is no atom of the log gets one here, so that its step has a place among the premises."""
        kind, node = item[0], first + len(names)
        if kind == "node":
            return int(item[1])
        if kind == "not" and (known := self._negations.setdefault(item[2], node)) != node:
            return known
        names.append(item)
        self._rows.append((node, kind, 1.0, [], [self._nodes.get(item[2], NEVER)] if kind == "not" else []))
        return node

    def add_derivations(self) -> None:
        strata = self._strata() if self._negations else {}
        shapes: dict[tuple[int, int | str, int], list[_Row]] = {}
        for row in self._rows:
            shapes.setdefault((strata.get(row[0], 0), row[1], len(row[4])), []).append(row)
        for (stratum, origin, _), rows in shapes.items():
            self._graph.add(self._batch(_FIRST_STRATUM + stratum, origin, rows))

    def _batch(self, stratum: int, origin: int | str, rows: list[_Row]) -> Batch:
        heads, _, weights, values, premises = zip(*rows, strict=True)
        columns = list(np.array(premises, np.int32).T.copy())
        source = self._origins[origin] if isinstance(origin, int) else origin
        batch = Batch(ByOrigin(source, self._replay), np.array(heads, np.int32), columns, (), 1.0, None, stratum, True)
        if origin == "not":
            batch.premises, batch.negated = (), columns
        if isinstance(source, Clause) and source.probability is not None:
            terms = [
                [UNBOUND if data == [] else decoded(data) for data in column] for column in zip(*values, strict=True)
            ]
            batch.chance = Chance(source, [self._graph.constants.ids_of(column) for column in terms])
            batch.weights = source.weight if isinstance(source.probability, float) else np.array(weights)
        return batch

    def _strata(self) -> dict[int, int]:
        below: dict[int, list[int]] = {}
        for head, _, _, _, premises in self._rows:
            below.setdefault(head, []).extend(premises)
        negations = set(self._negations.values())
        strata: dict[int, int] = {}
        for group in strong_components(negations.union(below), lambda node: below.get(node, ())):
            negating = negations.intersection(group)
            if negating and len(group) > 1:
                raise self._negative_cycle(min(negating), set(group))
            lower = [strata.get(premise, 0) for node in group for premise in below.get(node, ())]
            strata.update(dict.fromkeys(group, max(lower, default=0) + bool(negating)))
        return strata

    def _negative_cycle(self, start: int, group: set[int]) -> InputError:
        users: dict[int, list[_Row]] = {}
        for row in self._rows:
            for premise in group.intersection(row[4]) if row[0] in group else ():
                users.setdefault(premise, []).append(row)
        reached: dict[int, tuple[_Row, int]] = {}
        for node in (frontier := [start]):
            for row in users[node]:
                if row[0] not in reached:
                    reached[row[0]] = row, node
                    frontier.append(row[0])
        steps, node = [], start
        while True:
            row, node = reached[node]
            if isinstance(row[1], int):
                steps.append((self._graph.term(row[0]), self._origins[row[1]], node in self._negations.values()))
            if node == start:
                break
        steps.insert(0, steps.pop())
        lines = [
            f"\n  {clause.source}: {term_text(goal)} depends on {'the negation of ' * is_negated}{term_text(following)}"
            for (goal, clause, is_negated), (following, _, _) in zip(steps, [*steps[1:], steps[0]], strict=True)
        ]
        shown = "".join(lines[:_MOST_SHOWN]) + f"\n  and {len(lines) - _MOST_SHOWN} more" * (len(lines) > _MOST_SHOWN)
        return InputError(f"a cycle through negation has no meaning:{shown}", steps[0][1].file, steps[0][1].line)


def _name(log: Log, source: Any) -> Term:
    return log.term(source) if isinstance(source, int) else helper_term(decoded(source[1]))
