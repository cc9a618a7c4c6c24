"""Proofs cut into trees of a readable size, with each shared subproof spelled out once."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from pyreason.language.program import Clause
from pyreason.proofs.proof import Proof, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer


def roots_of(answers: Iterable["Answer"]) -> list[Step]:
    return [proof.root for answer in answers for proof in answer.proofs]


def ordered_steps(roots: list[Step]) -> list[Step]:
    """Each distinct step of several proofs once, after all of its premises."""
    return Proof(Step("conjunction", "true", premises=tuple(roots)), 1.0).steps()[:-1]


def rules_of(steps: Iterable[Step]) -> list[Clause]:
    """The rules that some steps apply, in the program's order."""
    clauses = {step.clause.number: step.clause for step in steps if step.kind == "rule" and step.clause}
    return [clauses[number] for number in sorted(clauses)]


class Tree(NamedTuple):
    step: Step
    label: int | None = None
    branches: tuple["Tree", ...] = ()

    @property
    def is_reference(self) -> bool:
        """Whether its premises are shown elsewhere, in the tree that has the same label."""
        return self.label is not None and not self.branches


class Outline:
    """Ask for the trees of each root once. None is deeper than `max_depth`, so renderers may recurse.

    A tree has more than `max_leaves` leaves only if they are all premises of its root.
    """

    def __init__(self, roots: list[Step], max_depth: int, max_leaves: float = math.inf) -> None:
        self.steps = ordered_steps(roots)
        self._uses = Counter(roots + [premise for step in self.steps for premise in step.premises])
        self._max_depth = max_depth
        self._max_leaves = max_leaves
        self._labels: dict[Step, int] = {}
        self._postponed: deque[Step] = deque()
        self._leaves = 0

    def trees(self, root: Step) -> list[Tree]:
        """The tree of `root`, then one for each part that did not fit."""
        if not root.premises or root in self._labels:
            return [Tree(root, self._labels.get(root))]
        self._postponed.append(root)
        trees = []
        while self._postponed:
            self._leaves = 1
            trees.append(self._expanded(self._postponed.popleft(), 0))
        return trees

    def _expanded(self, step: Step, depth: int) -> Tree:
        self._leaves += len(step.premises) - 1
        label = self._label(step) if self._uses[step] > 1 else self._labels.get(step)
        return Tree(step, label, tuple([self._branch(premise, depth + 1) for premise in step.premises]))

    def _branch(self, step: Step, depth: int) -> Tree:
        if not step.premises or step in self._labels:
            return Tree(step, self._labels.get(step))
        if depth < self._max_depth and self._leaves + len(step.premises) - 1 <= self._max_leaves:
            return self._expanded(step, depth)
        self._postponed.append(step)
        return Tree(step, self._label(step))

    def _label(self, step: Step) -> int:
        return self._labels.setdefault(step, len(self._labels) + 1)
