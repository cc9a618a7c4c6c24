"""The random choices of weighted rules and weak matches, as atoms of a ground program."""

from collections.abc import Sequence

import numpy as np

from pyreason.arrays import Floats, Ints, concatenated, offsets, row_ranks
from pyreason.proofs.graph import Batch

_ROUNDING = 1e-12


def is_random(batch: Batch) -> bool:
    return not isinstance(batch.weights, float) or batch.weights < 1


class Choices:
    """Numbers the choices of some batches from `first_atom` on.

    An annotated disjunction becomes a chain of independent choices: each head is picked if none before it was, with
    its share of the probability that those leave.
    """

    def __init__(self, batches: Sequence[Batch], first_atom: int) -> None:
        self.atom_count = first_atom
        self.weights: list[Floats] = []
        self.rules: list[tuple[Ints, list[Ints]]] = []
        """Heads, and columns of literals."""
        self.picks: dict[int, Ints] = {}
        """By batch number, the atom that holds where each derivation's choice goes its way."""
        origins: dict[object, list[int]] = {}
        for number, batch in enumerate(batches):
            if is_random(batch):
                chance = batch.chance
                origin = (number,) if chance is None else chance.clause and chance.clause.number
                origins.setdefault(origin, []).append(number)
        for numbers in origins.values():
            members = [batches[number] for number in numbers]
            picks, bounds = self._picks(members), offsets(np.array([len(batch.heads) for batch in members])).tolist()
            self.picks.update({number: picks[bounds[i] : bounds[i + 1]] for i, number in enumerate(numbers)})

    def _picks(self, batches: list[Batch]) -> Ints:
        weights = np.concatenate([np.full(len(batch.heads), batch.weights) for batch in batches])
        chances = [batch.chance for batch in batches if batch.chance is not None]
        if not chances:
            return self._add(weights)
        values = [concatenated(parts) for parts in zip(*[chance.values for chance in chances], strict=True)]
        groundings, examples = row_ranks(values, len(weights))
        alternatives = [chance.clause.alternative if chance.clause else 0 for chance in chances]
        if len(set(alternatives)) == 1:
            return self._add(weights[examples]).take(groundings)
        alternative_of = np.repeat(alternatives, [len(batch.heads) for batch in batches])
        heads, examples = row_ranks([alternative_of, groundings], len(weights))
        return self._exclusive(alternative_of[examples], groundings[examples], weights[examples]).take(heads)

    def _exclusive(self, alternatives: Ints, groundings: Ints, weights: Floats) -> Ints:
        """One atom for each head of a disjunction's groundings. The heads are distinct, and sorted by alternative."""
        left = np.ones(groundings.max() + 1)
        none_yet = np.full(len(left), 2)  # the literal of ALWAYS
        picks = []
        for rows in np.split(np.arange(len(weights)), np.diff(alternatives).nonzero()[0] + 1):
            members, shares = groundings[rows], weights[rows]
            takes_all = (shares > 0) & (shares >= left[members] - _ROUNDING)
            drawn = 2 * self._add(np.where(takes_all, 1.0, shares / np.maximum(left[members], _ROUNDING)))
            picks.append(self._derive([none_yet[members], drawn]))
            none_yet[members] = 2 * self._derive([none_yet[members], drawn + 1])
            left[members] -= shares
        return concatenated(picks)

    def _add(self, weights: Floats) -> Ints:
        self.weights.append(weights)
        self.atom_count += len(weights)
        return np.arange(self.atom_count - len(weights), self.atom_count)

    def _derive(self, literals: list[Ints]) -> Ints:
        heads = self._add(np.zeros(len(literals[0])))
        self.rules.append((heads, literals))
        return heads
