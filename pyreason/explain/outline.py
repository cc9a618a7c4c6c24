"""Proofs cut into trees of a readable size, with each shared subproof spelled out once."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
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


class Row(NamedTuple):
    step: Step
    path: tuple[bool, ...]
    """For each step from below the tree's root down to this one, whether it is the last premise."""
    label: int | None
    is_reference: bool
    """Whether its premises are shown elsewhere, at the row that has the same label."""


class Outline:
    """Ask for the trees of each root in the order given."""

    def __init__(self, roots: list[Step], max_depth: int) -> None:
        self.steps = ordered_steps(roots)
        self._uses = Counter(roots + [premise for step in self.steps for premise in step.premises])
        self._max_depth = max_depth
        self._labels: dict[Step, int] = {}

    def trees(self, root: Step) -> Iterator[list[Row]]:
        """The tree of `root`, then one for each part that did not fit. Rows come before their premises."""
        if root in self._labels:
            yield [Row(root, (), self._labels[root], True)]
            return
        postponed = deque([root])
        while postponed:
            yield self._rows(postponed.popleft(), postponed)

    def _rows(self, root: Step, postponed: deque[Step]) -> list[Row]:
        rows, labels = [], self._labels
        pending: list[tuple[Step, tuple[bool, ...]]] = [(root, ())]
        while pending:
            step, path = pending.pop()
            if not step.premises:
                rows.append(Row(step, path, None, False))
            elif path and step in labels:
                rows.append(Row(step, path, labels[step], True))
            elif len(path) == self._max_depth:
                postponed.append(step)
                rows.append(Row(step, path, labels.setdefault(step, len(labels) + 1), True))
            else:
                if self._uses[step] > 1:
                    labels.setdefault(step, len(labels) + 1)
                rows.append(Row(step, path, labels.get(step), False))
                pending += [(premise, (*path, not n)) for n, premise in enumerate(reversed(step.premises))]
        return rows
