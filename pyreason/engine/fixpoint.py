"""Semi-naive evaluation on demand, a set of rows at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import numpy as np

from pyreason.arrays import Ints
from pyreason.budget import Budget
from pyreason.engine.columnar.rows import AtomRows, Rows
from pyreason.engine.datalog.plans import Filter, Join, Procedure, RulePlan
from pyreason.engine.datalog.reasons import ByMatch
from pyreason.engine.datalog.relations import Matches, Rule
from pyreason.engine.frames import Frame, Frames, extended
from pyreason.engine.matches import MatchSource
from pyreason.engine.tables import Table, Waiting
from pyreason.proofs.graph import NEVER, Batch, Chance
from pyreason.proofs.scores import BestProofs

_FEW_CALLS = 1024
_FEW_SEARCHES = 64
_BYTES_A_CELL = 12
_BYTES_AN_ATOM = 80
_BYTES_A_BATCH = 1500
_SECONDS_TO_SCORE_A_ROW = 6e-8

Work = Iterator[int]
"""Runs as it is iterated, and yields each lower stratum that must be completed before it can go on."""


class Fixpoint:
    """A call to a lower stratum waits until that is complete, which is what makes negation safe under demand."""

    def __init__(self, best: BestProofs, budget: Budget, matches: MatchSource) -> None:
        self._best = best
        self._graph = best.graph
        self._frames = Frames(best.graph.constants)
        self._budget = budget
        self._matches = matches
        self._rows_to_score = 0
        self.has_matched = False
        self._tables: dict[Procedure, Table] = {}
        self._agendas: defaultdict[int, dict[Table, None]] = defaultdict(dict)

    def table(self, procedure: Procedure) -> Table:
        if procedure not in self._tables:
            self._tables[procedure] = Table(procedure)
        return self._tables[procedure]

    def complete(self, table: Table, calls: Sequence[Ints], count: int) -> None:
        self._call(table, calls, count)
        stack = [self._work_off(table.procedure.stratum)]
        while stack:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            else:
                stack.append(self._work_off(needed))

    def _call(self, table: Table, calls: Sequence[Ints], count: int) -> None:
        if new := table.add_calls(calls, count):
            self._budget.charge(new * _BYTES_AN_ATOM)
            self._agendas[table.procedure.stratum][table] = None

    def _work_off(self, stratum: int) -> Work:
        agenda = self._agendas[stratum]
        while agenda:
            table = next(iter(agenda))
            del agenda[table]
            if table.started_calls < table.calls.count:
                agenda[table] = None
                yield from self._start(table)
            elif table.published_answers < table.answers.count:
                yield from self._publish(table)

    def _start(self, table: Table) -> Work:
        procedure, size = table.procedure, table.calls.count - table.started_calls
        calls = [column[table.started_calls : table.calls.count] for column in table.calls.columns]
        table.started_calls = table.calls.count
        if isinstance(procedure.relation, Matches):
            self._add_matches(table, procedure.relation, calls[0])
        few = procedure.plans_for_few if table.calls.count <= _FEW_CALLS else None
        for plan in few or procedure.plans:
            yield from self._run(table, plan, 0, [self._frames.of_calls(plan.rule, procedure.bound, calls, size)])

    def _publish(self, table: Table) -> Work:
        """Hand new answers to the frames that wait for them. Frames that arrive meanwhile fetch these themselves."""
        answers, start, end = table.answers, table.published_answers, table.answers.count
        table.published_answers = end
        deliveries = []
        for join, waiting in table.waiting.items():
            width, rows = len(join.positions), waiting.rows
            keys = [answers.columns[position][start:end] for position in join.positions]
            pairs = rows.matching(tuple(range(width)), keys, end - start, rows.count)
            swapped = ((frame_rows, new_rows + start) for new_rows, frame_rows in pairs)
            carried = dict(zip(join.carried, rows.columns[width:], strict=True))
            deliveries.append((waiting, extended(join, carried, answers, swapped)))
        for waiting, frames in deliveries:
            yield from self._run(waiting.owner, waiting.plan, waiting.next_step, frames)

    def _run(self, table: Table, plan: RulePlan, first_step: int, frames: Iterable[Frame]) -> Work:
        stack = [iter(frames)]
        while stack:
            frame, number = next(stack[-1], None), first_step + len(stack) - 1
            self._check_time()
            if frame is None:
                stack.pop()
            elif not frame.size:
                continue
            elif number == len(plan.steps):
                self._derive(table, plan.rule, frame)
            elif isinstance(step := plan.steps[number], Filter):
                stack.append(iter([self._frames.filtered(frame, step, plan.rule)]))
            else:
                if step.rival:
                    is_dearer = self._counts(step, frame) > self._counts(cast(Join, step.rival.steps[number]), frame)
                    yield from self._run(table, step.rival, number, [frame.kept(is_dearer.nonzero()[0])])
                    if not (frame := frame.kept((~is_dearer).nonzero()[0])).size:
                        continue
                if step.for_many and step.callee and self.table(step.callee).calls.count + frame.size > _FEW_SEARCHES:
                    step = step.for_many
                keys = self._frames.keys(step, frame)
                if step.callee is not None:
                    self._call(
                        self.table(step.callee), [keys[step.positions.index(i)] for i in step.callee.bound], frame.size
                    )
                    if step.callee.stratum == table.procedure.stratum:
                        self._wait(step, table, plan, number, frame, keys)
                    elif self._agendas[step.callee.stratum]:
                        yield step.callee.stratum
                stack.append(self._joined(step, frame, keys, table.procedure.stratum))

    def _check_time(self) -> None:
        """Scoring cannot stop halfway, so the search leaves the time for it."""
        if self._budget.seconds_left < self._rows_to_score * _SECONDS_TO_SCORE_A_ROW:
            raise self._budget.out_of_time()

    def _wait(self, join: Join, owner: Table, plan: RulePlan, number: int, frame: Frame, keys: list[Ints]) -> None:
        assert join.callee is not None
        callee = self.table(join.callee)
        columns = [*keys, *(frame.columns[slot] for slot in join.carried)]
        if join not in callee.waiting:
            callee.waiting[join] = Waiting(owner, plan, number + 1, Rows(len(columns)))
        callee.waiting[join].rows.append(columns, frame.size)
        self._budget.charge(frame.size * (len(columns) + 2) * _BYTES_A_CELL)

    def _source(self, join: Join) -> tuple[AtomRows, int]:
        """The rows that a join reads, and how many of them it may see."""
        if join.callee:
            return self.table(join.callee).answers, self.table(join.callee).published_answers
        assert join.call.relation.stored is not None
        return join.call.relation.stored, join.call.relation.stored.count

    def _counts(self, join: Join, frame: Frame) -> Ints:
        source, among = self._source(join)
        return source.counts(join.positions, self._frames.keys(join, frame), among)

    def _joined(self, join: Join, frame: Frame, keys: list[Ints], stratum: int) -> Iterator[Frame]:
        source, among = self._source(join)
        pairs = source.matching(join.positions, keys, frame.size, among)
        if join.call.role in ("negation", "possibly"):
            self._best.update(below_stratum=stratum)
        if join.call.role == "possibly":
            pairs = ((left[ok], rows[ok]) for left, rows in pairs for ok in [self._best.scores(source.nodes(rows)) > 0])
        if join.call.role != "negation":
            return extended(join, frame.columns, source, pairs)
        negated = np.full(frame.size, NEVER, np.int32)
        for frame_rows, rows in pairs:
            negated[frame_rows] = source.nodes(rows)
        columns = {**{slot: frame.columns[slot] for slot in join.carried}, join.slot: negated}
        return iter([Frame(columns, frame.size).kept((self._best.scores(negated) < 1).nonzero()[0])])

    def _derive(self, table: Table, rule: Rule, frame: Frame) -> None:
        chance = None
        if rule.clause is not None and rule.clause.probability is not None:
            chance = Chance(rule.clause, [self._frames.column(frame, value) for value in rule.grounding], rule.fidelity)
        premises, negated = (
            [frame.columns[slot] for slot, call in enumerate(rule.calls) if call.role == role]
            for role in ("premise", "negation")
        )
        heads = self._answer(table, [self._frames.column(frame, arg) for arg in rule.head], frame.size)
        stratum, is_recursive = table.procedure.stratum, table.procedure.is_recursive
        self._graph.add(Batch(rule.reason, heads, premises, negated, rule.weight, chance, stratum, is_recursive))
        self._budget.charge(frame.size * (1 + len(rule.calls) + len(rule.grounding)) * _BYTES_A_CELL + _BYTES_A_BATCH)

    def _answer(self, table: Table, columns: list[Ints], count: int) -> Ints:
        known = table.answers.count
        nodes = table.add_answers(columns, count, self._graph)
        self._rows_to_score += count + table.answers.count - known
        if table.answers.count > known:
            self._agendas[table.procedure.stratum][table] = None
            self._budget.bytes_left -= (table.answers.count - known) * _BYTES_AN_ATOM
        return nodes

    def _add_matches(self, table: Table, relation: Matches, asked: Ints) -> None:
        stratum, self.has_matched = table.procedure.stratum, True
        self._graph.add(Batch(ByMatch(), self._answer(table, [asked, asked], len(asked)), (), stratum=stratum))
        for left, right, scores in self._matches.of(asked, relation.among, self._graph.constants):
            heads = self._answer(table, [left, right], len(left))
            chance = Chance(None, [np.minimum(left, right), np.maximum(left, right)])
            self._graph.add(Batch(ByMatch(), heads, (), (), scores, chance, stratum))
            self._budget.charge()
