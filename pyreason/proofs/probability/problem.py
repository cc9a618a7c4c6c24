"""A ground program with what is asked of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pyreason.arrays import Flags, Floats, Ints
from pyreason.proofs.ground import GroundProgram
from pyreason.proofs.probability.read_once import ReadOnce

_PRECISE = 1e-6


class ImpossibleEvidence(Exception):
    """The evidence has a probability of 0."""


@dataclass(frozen=True)
class Problem:
    program: GroundProgram
    roots: Ints
    evidence: int | None
    """The atom that holds where all the evidence does."""
    scores: Floats
    """A guess at each atom's best proof."""

    @classmethod
    def of(cls, program: GroundProgram, roots: Ints, evidence: list[int], scores: Floats) -> Self:
        """Evidence on a choice just changes its weight."""
        if not evidence:
            return cls(program.without_constants(), roots, None, scores)
        program, given = program.with_conjunction(evidence)
        program = program.without_aliases()[0]
        literals = program.literals[-len(evidence) :]
        weights = program.weights.take(literals >> 1)
        observed = literals[(weights > 0) & (weights < 1)]
        program = program.with_choices(observed >> 1, 1.0 - (observed & 1)).without_constants()
        rules = program.rules.of(given)
        if not len(rules):
            raise ImpossibleEvidence
        return cls(program, roots, given if program.sizes[rules[0]] else None, np.append(scores, 0.0))

    @cached_property
    def read_once(self) -> ReadOnce:
        return ReadOnce(self.program)

    @cached_property
    def is_conditional(self) -> Flags:
        """Marks the atoms that share something with the evidence."""
        if self.evidence is None:
            return np.zeros(self.program.atom_count, np.bool_)
        return self.program.dependents(self.program.support(np.array([self.evidence])).nonzero()[0])

    def simplified(self, roots: Ints) -> Self:
        """A smaller problem with the same probabilities, for some of the roots."""
        read_once, program = self.read_once, self.program
        # Near 1 a probability has lost the digits of its complement, which evidence may need.
        is_precise = (read_once.values < 1 - _PRECISE) & (read_once.values > _PRECISE)
        is_above = self._above_conditionals(roots)
        modules = (read_once.is_module & is_precise & ~program.is_choice & ~is_above).nonzero()[0]
        program = program.behind(self._with_evidence(roots)).with_choices(modules, read_once.values[modules])
        program, meant = program.without_aliases()
        roots = meant.take(roots)
        program = program.without_redundancy().without_constants().behind(self._with_evidence(roots))
        return replace(self, program=program, roots=roots)

    def _with_evidence(self, roots: Ints) -> Ints:
        return roots if self.evidence is None else np.append(roots, self.evidence)

    def _above_conditionals(self, roots: Ints) -> Flags:
        """Marks the atoms that may not become choices: doing so would part a root from the evidence."""
        if self.evidence is None:
            return np.zeros(self.program.atom_count, np.bool_)
        return self.program.dependents(np.append(roots, self.evidence))
