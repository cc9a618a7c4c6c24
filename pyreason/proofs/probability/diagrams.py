"""Sentential decision diagrams over a task's choices. This is the one module that touches PySDD."""

import math
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from pysdd.sdd import SddManager, Vtree

from pyreason.arrays import Floats
from pyreason.proofs.probability.layouts import Layout
from pyreason.proofs.probability.read_once import SMALLEST
from pyreason.proofs.probability.rules import Task

Diagram: TypeAlias = Any

_GARBAGE_NODES = 1_000_000
_UNDERFLOWING = 1e-200


class Limit(NamedTuple):
    nodes: float = math.inf
    deadline: float = math.inf


class TooHard(Exception):
    """A compilation passed its limit."""


class Diagrams:
    def __init__(self, task: Task, layout: Layout, limit: Limit) -> None:
        self.choices = [atom for atom in layout.order if not task.rules[atom]]
        self.weights = task.weights.take(self.choices)
        self._variables = {atom: i for i, atom in enumerate(self.choices, 1)}
        self._manager = SddManager.from_vtree(self._vtree(layout))
        self._limit = limit
        self._collected = 0
        self._collect_at = _GARBAGE_NODES
        self.true, self.false = self._manager.true(), self._manager.false()

    @property
    def nodes_made(self) -> int:
        return self._collected + self._manager.count()

    def choice(self, atom: int) -> Diagram:
        return self._manager.literal(self._variables[atom])

    def all_of(self, parts: Iterable[Diagram]) -> Diagram:
        return self._fold(parts, self._manager.conjoin, self.true, self.false)

    def any_of(self, parts: Iterable[Diagram]) -> Diagram:
        return self._fold(parts, self._manager.disjoin, self.false, self.true)

    def share(self, part: Diagram, whole: Diagram) -> float:
        """The probability of `part`, which implies `whole`, given `whole`."""
        if part == self.false or part == whole:
            return float(part != self.false)
        total = 1.0 if whole == self.true else self._counter(whole, self.weights, False).propagate()
        if total > _UNDERFLOWING:
            ratio = self._counter(part, self.weights, False).propagate() / total
        else:
            logs = [self._counter(diagram, self.weights, True).propagate() for diagram in (part, whole)]
            ratio = math.exp(logs[0] - logs[1])
        return min(max(ratio, SMALLEST), 1.0)

    def log_probability(self, diagram: Diagram, weights: Floats) -> float:
        return self._counter(diagram, weights, True).propagate()

    def log_cofactors(self, diagram: Diagram) -> Floats:
        """The log probability with each choice false (row 0) and true (row 1)."""
        counter = self._counter(diagram, self.weights, True)
        counter.propagate()
        variables = range(1, len(self.choices) + 1)
        return np.array([[counter.literal_derivative(sign * i) for i in variables] for sign in (-1, 1)])

    def _counter(self, diagram: Diagram, weights: Floats, as_logs: bool) -> Any:
        counter = diagram.wmc(log_mode=as_logs)
        with np.errstate(divide="ignore"):
            true, false = (np.log(weights), np.log1p(-weights)) if as_logs else (weights, 1 - weights)
        counter.set_literal_weights_from_array(np.concatenate([false[::-1], true]))
        return counter

    def _fold(self, parts: Iterable[Diagram], apply: Any, neutral: Diagram, absorbing: Diagram) -> Diagram:
        operands = [part for part in parts if part != neutral]
        if absorbing in operands:
            return absorbing
        if len(operands) > 2:
            # From the bottom of the vtree up, each step only adds nodes above the result so far.
            operands.sort(key=lambda part: part.vtree().position())
        result = operands.pop() if operands else neutral
        while operands:
            result = apply(result, operands.pop())
            self._check()
        return result

    def _check(self) -> None:
        count = self._manager.count()
        if self._collected + count > self._limit.nodes or time.monotonic() > self._limit.deadline:
            raise TooHard
        if count > self._collect_at:
            self._manager.garbage_collect()
            self._collected += count - self._manager.count()
            self._collect_at = 2 * self._manager.count() + _GARBAGE_NODES

    def _vtree(self, layout: Layout) -> Any:
        if isinstance(layout.shape, str):
            return Vtree(var_count=max(len(self.choices), 1), vtree_type=layout.shape)
        # PySDD takes other shapes only from a file.
        count = len(self.choices)
        lines = [f"vtree {2 * count - 1}", *(f"L {i} {i + 1}" for i in range(count))]
        for number, children in enumerate(layout.shape, count):
            left, right = (self._variables[~child] - 1 if child < 0 else count + child for child in children)
            lines.append(f"I {number} {left} {right}")
        with TemporaryDirectory() as folder:
            path = Path(folder, "vtree")
            path.write_text("\n".join(lines) + "\n")
            return Vtree(filename=bytes(path))
