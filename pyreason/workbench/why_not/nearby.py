"""What comes close to a goal that has no stored fact: similar facts, and weak matches that fall short."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from pyreason.arrays import Ints, distinct
from pyreason.language.terms import (
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    is_ground,
    marked_positions,
    predicate_of,
    unmarked,
)
from pyreason.matching.settings import Verdict
from pyreason.workbench.bodies import looked_up
from pyreason.workbench.prover import Prover
from pyreason.workbench.unifying import numbered, with_argument, without_marks
from pyreason.workbench.why_not.findings import NearMatch, SimilarFacts

_FACTS_SHOWN = 3
_MOST_LISTED = 2000
_MOST_ENCODED = 200
_LOWEST_COSINE = 0.5
_FREE = Var("_#free")
_CROWDED_OUT = "other symbols match better; --neighbours sets how many are kept"


class _Miss(NamedTuple):
    asked: str
    found: str
    verdict: Verdict
    goal: Term


class Nearby:
    def __init__(self, prover: Prover) -> None:
        self._prover = prover
        self._theory = prover.theory
        self._listed: set[Term] = set()

    def has_facts(self, predicate: Predicate) -> bool:
        return self._rows(predicate) is not None or predicate in self._with_plain_facts

    def similar_facts(self, goal: Compound) -> list[SimilarFacts]:
        """Facts that differ in one argument, unless they were listed before, or that link the same two nodes."""
        plain = Compound(goal.name, arguments(without_marks(goal)))
        given = [position for position, argument in enumerate(plain.args) if is_ground(argument)]
        is_small = self._rows(predicate_of(goal)) is None
        patterns = [with_argument(plain, position, _FREE) for position in reversed(given) if len(given) > 1 or is_small]
        patterns = [pattern for pattern in patterns if numbered(pattern) not in self._listed]
        self._listed.update(map(numbered, patterns))
        found = self._exact.find_each([Compound("stored", (pattern,)) for pattern in patterns], _FACTS_SHOWN)
        similar = [
            SimilarFacts(pattern, facts.total, [*map(looked_up, facts.best)])
            for pattern, facts in zip(patterns, found, strict=True)
            if facts.total
        ]
        if links := list(self._links(plain)):
            similar.append(SimilarFacts(Compound("call", (_FREE, *plain.args)), len(links), links[:_FACTS_SHOWN]))
        return similar

    def near_matches(self, called: Term) -> list[NearMatch]:
        """The two that score best, and the one that reads most alike."""
        goal = looked_up(called)
        if not isinstance(goal, Compound):
            return []
        is_soft = self._prover.soft and self.has_facts(predicate_of(goal))
        misses = [
            _Miss(text, other, verdict, _with_argument(called, position, other))
            for position in (range(len(goal.args)) if is_soft else marked_positions(goal))
            if isinstance(text := unmarked(goal.args[position]), str)
            for other, verdict in self._verdicts(text, called, position, is_soft)
            if other != text and (verdict.unifies or verdict.cosine >= _LOWEST_COSINE)
        ]
        by_score = self._useful(sorted(misses, key=lambda miss: (-miss.verdict.score, -miss.verdict.cosine)))
        by_cosine = self._useful(sorted(misses, key=lambda miss: -miss.verdict.cosine))
        return list(dict.fromkeys([*islice(by_score, 2), *islice(by_cosine, 1)]))

    def _useful(self, misses: list[_Miss]) -> Iterator[NearMatch]:
        for asked, found, verdict, goal in misses:
            for instance in self._prover.find(goal).best:
                threshold = self._theory.matches.neighbours.description()["threshold"]
                reason = _CROWDED_OUT if verdict.unifies else verdict.reason
                yield NearMatch(asked, found, verdict.score, threshold, reason, looked_up(instance))

    def _verdicts(self, text: str, called: Term, position: int, is_soft: bool) -> list[tuple[str, Verdict]]:
        """On the atoms nearest to a text, among those that would make the goal hold."""
        table = self._theory.matches.neighbours
        symbols, atoms = self._candidates(called, position, is_soft)
        verdicts = list(zip(atoms, table.verdicts([(text, atom) for atom in atoms]), strict=True))
        if symbols is None or len(symbols):
            verdicts += table.near_misses(text, symbols)
        if symbols is not None and len(symbols):
            _, accepted, scores = table.neighbours([text], symbols)
            others = zip(self._theory.kb.symbols.texts(accepted), scores.tolist(), strict=True)
            verdicts += [(other, Verdict(score, True, _CROWDED_OUT, score)) for other, score in others]
        return verdicts

    def _candidates(self, called: Term, position: int, is_soft: bool) -> tuple[Ints | None, list[str]]:
        """The ids of those that the knowledge base has, or None for any symbol; and the other atoms."""
        kb, freed = self._theory.kb, _with_argument(called, position, _FREE)
        goal, rows = looked_up(freed), self._rows(predicate_of(looked_up(called)))
        is_open = not any(map(is_ground, arguments(goal)))
        if is_open and rows is not None:
            return distinct((kb.heads, kb.tails)[position][rows.start : rows.stop]), []
        if is_open and len(kb) and predicate_of(goal) in self._theory.plan.delegated:
            return None, []
        found = self._prover.find(Compound("stored", (goal,)) if is_soft else freed, _MOST_LISTED)
        values = dict.fromkeys(arguments(looked_up(instance))[position] for instance in found.best)
        atoms = [value for value in values if isinstance(value, str)]
        ids = kb.symbols.find_all(atoms)
        own = [atom for atom, symbol in zip(atoms, ids.tolist(), strict=True) if symbol < 0]
        if found.total > _MOST_LISTED or len(own) > _MOST_ENCODED:
            return None, []
        return np.sort(ids[ids >= 0]), own

    def _links(self, goal: Compound) -> Iterator[Term]:
        kb = self._theory.kb
        match goal.args:
            case (str(head), str(tail)) if goal.name in kb.relations:
                for relation in sorted(kb.relations, key=lambda name: (name != goal.name, name == "related_to")):
                    ends = dict.fromkeys([(head, tail), (tail, head)])
                    yield from (Compound(relation, pair) for pair in ends if kb.find(relation, *pair) is not None)

    def _rows(self, predicate: Predicate) -> range | None:
        return self._theory.kb.relations.get(predicate.name) if predicate.arity == 2 else None

    @cached_property
    def _exact(self) -> Prover:
        return Prover(self._theory, False, self._prover.budget) if self._prover.soft else self._prover

    @cached_property
    def _with_plain_facts(self) -> set[Predicate]:
        definitions = self._theory.program.definitions
        return {name for name, clauses in definitions.items() if any(clause.is_plain_fact for clause in clauses)}


def _with_argument(called: Term, position: int, argument: Term) -> Term:
    goal = looked_up(called)
    assert isinstance(goal, Compound)
    changed = with_argument(goal, position, argument)
    return changed if goal is called else Compound("stored", (changed,))
