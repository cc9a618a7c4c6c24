"""Runs the attempts on the roots that need compiling, and keeps the best that they find."""

import math
import time
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pyreason.arrays import Flags, Floats, Ints, distinct
from pyreason.progress import progress_bar
from pyreason.proofs.probability.attempts import Attempts, Found
from pyreason.proofs.probability.diagrams import Limit, TooHard
from pyreason.proofs.probability.hardness import FEW_CHOICES, behind_hopeless_cycles, worth_waiting
from pyreason.proofs.probability.intervals import Intervals
from pyreason.proofs.probability.layouts import STRATEGY_COUNT, depth_first
from pyreason.proofs.probability.problem import Problem
from pyreason.proofs.probability.solving import Effort

if TYPE_CHECKING:
    from tqdm import tqdm

    from pyreason.proofs.probability.workers import Workers

HEAD_START_SECONDS = 0.4
PATIENCE_SECONDS = 2.5

_SECONDS_PER_GROUP = 3e-4
_SECONDS_OF_AN_EASY_ANSWER = 5e-3
_SMALL_TREE = 500
_SMALL_PART = 2000
_NARROWING_NODES = 500_000
_FEW_GROUPS = 10
_NOT_WORTH_A_WAIT = 1e-7
_AS_GOOD_AS_EXACT = 1e-12


class Search:
    def __init__(self, problem: Problem, roots: Ints, effort: Effort) -> None:
        self._problem, self._roots, self._effort = problem, roots, effort
        self._attempts = Attempts(problem)
        self._low, self._high = np.zeros(problem.program.atom_count), np.ones(problem.program.atom_count)
        if problem.evidence is not None and not problem.is_conditional.take(roots).any():
            roots = np.append(roots, problem.evidence)  # to learn whether it is possible
        roots = distinct(roots)
        easiest_first = roots[np.lexsort((-problem.scores.take(roots), problem.read_once.tree_sizes.take(roots)))]
        self._open = dict.fromkeys(easiest_first.tolist())
        self._refund = 0.0

    def bounds(self) -> tuple[Floats, Floats]:
        with suppress(TooHard):
            self._solve_small_groups()
        if self._open and time.monotonic() < self._effort.deadline:
            self._race()
        if self._open:
            self._propagate()
        return self._low.take(self._roots), self._high.take(self._roots)

    def _groups(self, roots: list[int]) -> list[tuple[float, list[int]]]:
        """Roots that share derived atoms are compiled together, unless they are small. Each comes with its size."""
        problem, atoms = self._problem, np.array(roots, np.int64)
        program, sizes = problem.program, problem.read_once.tree_sizes.take(atoms)
        is_conditional = problem.is_conditional.take(atoms)
        is_alone = (sizes <= _SMALL_TREE) & ~is_conditional
        groups = [(size, [root]) for size, root in zip(sizes[is_alone].tolist(), atoms[is_alone].tolist(), strict=True)]
        if is_conditional.any():
            groups.append((len(program.literals), atoms[is_conditional].tolist()))
        if len(rest := atoms[~is_alone & ~is_conditional]):
            parts, members = program.parts(), dict[int, list[int]]()
            part_sizes = np.bincount(parts.take(program.heads), program.sizes, program.atom_count)
            for part, root in zip(parts.take(rest).tolist(), rest.tolist(), strict=True):
                members.setdefault(part, []).append(root)
            groups += [(part_sizes.item(part), group) for part, group in members.items()]
        return sorted(groups, key=lambda group: group[0])

    def _solve_small_groups(self) -> None:
        """Easy questions end here, without the cost of a second process."""
        start, has_many = time.process_time(), self._has_many_choices()
        for size, group in self._groups(list(self._open)):
            if size > _SMALL_PART or time.process_time() - start > HEAD_START_SECONDS:
                return
            if not has_many[group[0]] and len((task := self._attempts.task(group)).choices) <= FEW_CHOICES:
                for found in self._attempts.exactly(group, task, depth_first, Limit(deadline=self._effort.deadline)):
                    self._take(found)

    def _has_many_choices(self) -> Flags:
        """Marks the open roots whose own rules name more than a few."""
        program, roots = self._problem.program, np.array(list(self._open), np.int64)
        owners, premises = program.premises(roots)
        pairs = distinct((roots.take(owners) * program.atom_count + premises)[program.is_choice.take(premises)])
        return np.bincount(pairs // program.atom_count, minlength=program.atom_count) > FEW_CHOICES

    def _race(self) -> None:
        """The likeliest vtree goes first. If it stalls, the others and the narrowing of bounds run beside it."""
        from pyreason.proofs.probability.workers import Workers

        effort, program = self._effort, self._problem.program
        hopeless = behind_hopeless_cycles(program, np.isinf(self._problem.read_once.tree_sizes))
        with Workers[Found](effort.deadline, effort.byte_limit) as workers:
            if groups := self._open_groups(hopeless):
                workers.start(partial(self._attempts.together, groups, 0))
            patience = math.inf if effort.is_stated else PATIENCE_SECONDS + _SECONDS_PER_GROUP * len(groups)
            with progress_bar("probabilities", len(self._open), "answer") as bar:
                self._listen(workers, bar, patience, HEAD_START_SECONDS)
                if self._open and workers.seconds_worked < patience + self._refund:
                    self._start_rivals(workers, self._open_groups(hopeless))
                    self._listen(workers, bar, patience)
                if self._open and workers.are_running and len(groups) <= _FEW_GROUPS:
                    self._listen(workers, bar, patience + self._seconds_deserved(hopeless))

    def _open_groups(self, left_out: Flags) -> list[list[int]]:
        return [group for _, group in self._groups([root for root in self._open if not left_out[root]])]

    def _start_rivals(self, workers: "Workers[Found]", groups: list[list[int]]) -> None:
        attempts = self._attempts
        for rank in range(1, STRATEGY_COUNT if groups else 0):
            workers.start(partial(attempts.together, groups, rank))
        if grouped := [root for group in groups if len(group) > 1 for root in group]:
            workers.start(partial(attempts.one_by_one, grouped))
        if self._effort.narrows:
            self._propagate()
            best_first = sorted(self._open, key=self._low.item, reverse=True)
            most_nodes = math.inf if self._effort.is_stated else _NARROWING_NODES
            workers.start(partial(attempts.narrowing, best_first, self._intervals.low, most_nodes))

    def _seconds_deserved(self, hopeless: Flags) -> float:
        """A longer wait is for groups that look solvable, and whose bounds still leave something to learn."""
        self._propagate()
        groups = self._open_groups(hopeless | (self._high - self._low <= _NOT_WORTH_A_WAIT * self._high))
        return max((worth_waiting(self._attempts.task(group)) for group in groups), default=0.0)

    def _listen(self, workers: "Workers[Found]", bar: "tqdm[Any]", until: float, silence: float = math.inf) -> None:
        """Both limits are in seconds worked. What easy answers took is not counted, so any number of them get done."""
        heard = workers.seconds_worked
        while self._open and workers.are_running:
            if workers.seconds_worked >= min(until + self._refund, heard + silence):
                return
            unsolved = len(self._open)
            for found in workers.receive():
                self._take(found)
                heard = workers.seconds_worked
            settled = unsolved - len(self._open)
            self._refund = min(self._refund + _SECONDS_OF_AN_EASY_ANSWER * settled, heard)
            bar.update(settled)

    def _take(self, found: Found) -> None:
        root, low, high = found
        if root not in self._open:
            return
        if low < high:
            low, high = max(low, self._low.item(root)), min(high, self._high.item(root))
        if high - low <= _AS_GOOD_AS_EXACT * high:
            high = low
            del self._open[root]
        self._low[root], self._high[root] = low, high

    @cached_property
    def _intervals(self) -> Intervals:
        return Intervals.of(self._problem.read_once, np.array(list(self._open), np.int64))

    def _propagate(self) -> None:
        """What is known of some roots also narrows those that rest on them."""
        problem, intervals = self._problem, self._intervals
        plain = self._roots[~problem.is_conditional.take(self._roots)]
        intervals.narrow(plain, self._low.take(plain), self._high.take(plain))
        intervals.settle()
        roots = np.array(list(self._open), np.int64)
        low, high = intervals.low.take(roots), intervals.high.take(roots)
        if problem.evidence is not None:
            is_conditional = problem.is_conditional.take(roots)
            low[is_conditional], high[is_conditional] = intervals.given(problem.evidence, roots[is_conditional])
        for found in zip(roots.tolist(), low.tolist(), high.tolist(), strict=True):
            self._take(Found(*found))
