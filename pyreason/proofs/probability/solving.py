"""The order in which the methods are tried, and for how long."""

import math
import time
from typing import NamedTuple, Self

import numpy as np

from pyreason.arrays import Flags, Floats
from pyreason.budget import Budget
from pyreason.proofs.probability.expansion import expanded_probabilities
from pyreason.proofs.probability.problem import Problem

_GRACE_SECONDS = 0.25
_RESERVED_SHARE = 0.05
_SECONDS_PER_LITERAL = 3e-7
_BYTES_PER_LITERAL = 200


class Effort(NamedTuple):
    deadline: float
    is_stated: bool
    """Whether the user chose the deadline. If not, work that looks hopeless is given up long before it."""
    byte_limit: int
    narrows: bool = True

    @classmethod
    def of(cls, budget: Budget) -> Self:
        """Leaves a little time to print the answers, and takes a little even if the search used it all."""
        usable = budget.seconds_left - min(_RESERVED_SHARE * budget.seconds, 1)
        seconds = max(usable, _GRACE_SECONDS) if math.isfinite(usable) else 1e9
        return cls(time.monotonic() + seconds, budget.time_is_stated, budget.bytes_left)

    def affords(self, literal_count: int) -> bool:
        """Whether there is room for a few passes over a program, which cannot stop halfway."""
        seconds = max(self.deadline - time.monotonic(), _GRACE_SECONDS)
        return literal_count * _SECONDS_PER_LITERAL < seconds and literal_count * _BYTES_PER_LITERAL < self.byte_limit

    def leaving_time_for(self, literal_count: int) -> Self:
        return self._replace(deadline=self.deadline - literal_count * _SECONDS_PER_LITERAL)

    def share(self, fraction: float) -> Self:
        now = time.monotonic()
        return self._replace(deadline=now + fraction * (self.deadline - now))


def solve(problem: Problem, effort: Effort) -> tuple[Floats, Floats]:
    """Bounds of the roots. Raises `ImpossibleEvidence`."""
    low, is_open = _read_once(problem)
    if not is_open.any() and problem.evidence is None:
        return low, low.copy()
    if not effort.affords(len(problem.program.literals)):
        return np.where(is_open, 0.0, low), np.where(is_open, 1.0, low)
    rest = problem.simplified(problem.roots[is_open])
    low[is_open], still_open = _expanded(rest, effort.share(1 / 2))
    high = low.copy()
    if still_open.any() or problem.evidence is not None:
        from pyreason.proofs.probability.search import Search

        positions = is_open.nonzero()[0][still_open]
        search = Search(rest, rest.roots[still_open], effort.leaving_time_for(2 * len(rest.program.literals)))
        low[positions], high[positions] = search.bounds()
    return low, high


def _read_once(problem: Problem) -> tuple[Floats, Flags]:
    """The roots' probabilities, and which of them that method does not settle."""
    roots, read_once = problem.roots, problem.read_once
    return read_once.values.take(roots), problem.is_conditional.take(roots) | ~read_once.is_exact(roots)


def _expanded(problem: Problem, effort: Effort) -> tuple[Floats, Flags]:
    """As `_read_once`, and then by expansion."""
    values, is_open = _read_once(problem)
    tried = (is_open & ~problem.is_conditional.take(problem.roots)).nonzero()[0]
    found = expanded_probabilities(problem.read_once, problem.roots[tried], effort.deadline)
    is_settled = ~np.isnan(found)
    values[tried[is_settled]], is_open[tried[is_settled]] = found[is_settled], False
    return values, is_open
