"""The proof graph, in columns: ground atoms, and the derivations that support them.

A node is an integer. A derived atom is 0 or more; a stored fact is `~row`, where the rows of the knowledge base come
first and then one for each clause of the program.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from pyreason.arrays import Floats, Ints
from pyreason.language.program import Clause
from pyreason.language.terms import Term
from pyreason.proofs.constants import Constants
from pyreason.proofs.facts import StoredFacts

NEVER = 0
"""The node that has no derivation."""
ALWAYS = 1
"""The node that is certain. Its explanation is None."""

Fidelity: TypeAlias = Literal["exact", "partial", "merged"]
"""What a rewrite for speed did to a weighted rule. Unless `exact`, derivations are missing that would add nothing if
its weight were 1. `partial` leaves the graph's probabilities as low bounds; `merged` also lets several groundings share
one choice, so only a best proof's product is a low bound. No negation or evidence depends on either."""


class Reason(Protocol):
    """What a batch of derivations applies, such as a rule."""

    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> Any:
        """The `Step` that derives `goal`, given the explanation of each premise and the score of each negation.

        For a helper atom it may be any value that the reasons which use that atom understand.
        """


class Chance(NamedTuple):
    """Names the random choices of a batch: derivations with the same origin and values share one."""

    clause: Clause | None
    """None for a weak match."""
    values: Sequence[Ints]
    """Constants: those of `clause.grounding_variables()`, or the two symbols of a match with the lower id first."""
    fidelity: Fidelity = "exact"


@dataclass(slots=True)
class Batch:
    """Derivations of one shape: `heads[i]` holds if each `premises[j][i]` does, and no `negated[j][i]`."""

    reason: Reason
    heads: Ints
    premises: Sequence[Ints]
    negated: Sequence[Ints] = ()
    weights: float | Floats = 1.0
    chance: Chance | None = None
    stratum: int = 0
    """Negated atoms are derived in lower strata, and premises in none that is higher."""
    is_recursive: bool = False
    """Whether a premise may be derived in the same stratum."""

    def weight(self, row: int) -> float:
        return self.weights if isinstance(self.weights, float) else float(self.weights[row])


class ProofGraph:
    def __init__(self, facts: StoredFacts, constants: Constants) -> None:
        self.facts = facts
        self.constants = constants
        self.batches: list[Batch] = []
        self.atom_count = 0
        self._block_starts: list[int] = []
        self._namers: list[Callable[[int], Term]] = []
        self.add_atoms(2, ("fail", "true").__getitem__)
        self.add(Batch(_Always(), np.array([ALWAYS], np.int32), ()))

    def add_atoms(self, count: int, namer: Callable[[int], Term]) -> int:
        """Add `count` consecutive nodes and return the first; `namer(i)` is the term of the i-th, on demand."""
        first = self.atom_count
        if count:
            self._block_starts.append(first)
            self._namers.append(namer)
            self.atom_count += count
        return first

    def add(self, batch: Batch) -> None:
        """Add derivations. All those of an atom are added before the graph is next scored."""
        self.batches.append(batch)

    def term(self, node: int) -> Term:
        if node < 0:
            return self.facts.term(~node)
        block = bisect_right(self._block_starts, node) - 1
        return self._namers[block](node - self._block_starts[block])


class _Always:
    def explain(self, goal: Term, weight: float, premises: list[Any], negations: list[float]) -> None:
        return None
