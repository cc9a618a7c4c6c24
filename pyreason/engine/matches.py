"""The matcher's neighbours, as constants."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pyreason.arrays import Floats, Ints, concatenated, distinct
from pyreason.engine.datalog.relations import Relation
from pyreason.engine.planning import Plan
from pyreason.language.terms import arguments, subterms
from pyreason.matching.settings import MatchSettings
from pyreason.proofs.constants import Constants

if TYPE_CHECKING:
    from pyreason.matching.neighbours import NeighbourTable
    from pyreason.matching.resources import Resources

_TEXTS_BETWEEN_BUDGET_CHECKS = 512


class MatchSource:
    """A symbol can match the knowledge base's symbols, and the atoms in the program's heads and declared matches."""

    def __init__(self, plan: Plan, settings: MatchSettings, earlier: "MatchSource | None" = None) -> None:
        """The encoder and the index that `earlier` has loaded are kept, if the knowledge base is the same."""
        self._plan = plan
        self._resources: Resources | None = earlier._resources if earlier else None
        self._settings = settings
        self._kb_size = len(plan.facts.kb.symbols)
        self._candidates: dict[tuple[Relation, int], Ints] = {}

    @cached_property
    def neighbours(self) -> "NeighbourTable":
        from pyreason.matching.neighbours import NeighbourTable

        facts = self._plan.facts
        table = NeighbourTable(facts.kb, self._settings, self._program_atoms, facts.program.matches, self._resources)
        self._resources = table.resources
        return table

    def of(
        self, asked: Ints, among: tuple[Relation, int] | None, constants: Constants
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of asked constants, the constants that they match, and the scores. Only atoms match weakly."""
        atoms = [pair for pair in zip(asked.tolist(), constants.terms(asked), strict=True) if isinstance(pair[1], str)]
        candidates = None if among is None else self.candidates(*among)
        if candidates is not None and not len(candidates):
            return
        for start in range(0, len(atoms), _TEXTS_BETWEEN_BUDGET_CHECKS):
            ids, texts = zip(*atoms[start : start + _TEXTS_BETWEEN_BUDGET_CHECKS], strict=True)
            places, found, scores = self.neighbours.neighbours(texts, candidates)
            if len(places):
                own = found >= self._kb_size
                found[own] = constants.ids_of([self._program_atoms[i] for i in (found[own] - self._kb_size).tolist()])
                yield np.array(ids, np.int32)[places], found, scores

    def candidates(self, lookup: Relation, position: int) -> Ints:
        """The vocabulary's ids of the atoms that stand at a position of some stored facts."""
        if (lookup, position) not in self._candidates:
            parts = [part.stored for part in (lookup, *lookup.callees()) if part.stored is not None]
            ids = distinct(concatenated([rows.columns[position][: rows.count] for rows in parts]))
            terms = self._plan.constants.terms(ids[ids >= self._kb_size])
            own = sorted(self._program_ids[term] for term in terms if isinstance(term, str))
            self._candidates[lookup, position] = np.append(ids[ids < self._kb_size], np.array(own, np.int32))
        return self._candidates[lookup, position]

    @cached_property
    def _program_atoms(self) -> list[str]:
        program, symbols = self._plan.facts.program, self._plan.facts.kb.symbols
        parts = [part for clause in program.clauses for arg in arguments(clause.head) for part in subterms(arg)]
        parts += [text for pair in program.matches for text in pair]
        return [
            text for text in sorted({part for part in parts if isinstance(part, str)}) if symbols.find(text) is None
        ]

    @cached_property
    def _program_ids(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self._program_atoms, self._kb_size)}
