"""The best simple path through ungrounded cues, for every pair of grounded concepts at once.

Paths grow from both ends and meet in the middle. The first step takes a concept's `WIDTH` best bonds, and each later
one extends the `BEAM` best paths by their `BEAM` best bonds, so a hub costs no more than any other concept.
"""

from typing import NamedTuple

import numpy as np

from pyreason.abduction.bonds import BondGraph
from pyreason.arrays import Flags, Floats, Ints, expand_ranges, offsets

WIDTH = 256
BEAM = 16


class Paths(NamedTuple):
    """By left and right concept. Where there is no path the gain is minus infinity; `cues` is padded with -1."""

    gains: Floats
    cues: Ints


class _Halves(NamedTuple):
    """Each leads from the concept at the place `owners[i]` through `cues[i]`. They are in the order of their owners."""

    owners: Ints
    cues: Ints
    gains: Floats

    def take(self, rows: Ints) -> "_Halves":
        return _Halves(self.owners.take(rows), self.cues.take(rows, axis=0), self.gains.take(rows))


class PathSearch:
    """A path's gain is the sum of its bonds' gains, less the costs of its cues."""

    def __init__(self, graph: BondGraph, bond_gains: Floats, cue_costs: Floats) -> None:
        self._costs = cue_costs
        lows, highs = graph.bonds.ends
        sources, targets = np.concatenate([highs, lows]), np.concatenate([lows, highs])
        gains = np.tile(bond_gains, 2) - cue_costs[targets]
        # A concept with one bond leads nowhere. The sort is stable, so of equal steps the lower node comes first.
        rows = np.flatnonzero(graph.degrees[targets] > 1)
        rows = rows[np.lexsort((-gains[rows], sources[rows]))]
        self._targets, self._gains = targets[rows], gains[rows]
        self._counts = np.bincount(sources[rows], minlength=graph.node_count)
        self._starts = offsets(self._counts)

    def between(self, lefts: Ints, rights: Ints, groups: Ints, depth: int) -> Paths:
        """With 1 to `depth` cues, none of which is in `lefts`, or among the `rights` of the right end's group."""
        best = Paths(np.full(len(lefts) * len(rights), -np.inf), np.full((len(lefts) * len(rights), depth), -1))
        if depth and len(best.gains):
            is_left = self._marks(lefts)
            from_left, from_right = self._halves(lefts, depth // 2 + 1), self._halves(rights, (depth + 1) // 2)
            is_right, grounded = self._marks(rights), groups << 32 | rights
            for count in range(1, depth + 1):
                left, right = self._meeting(from_left[count // 2], from_right[(count - 1) // 2])
                cues = np.hstack([left.cues, right.cues[:, -2::-1]])
                gains = left.gains + right.gains + self._costs.take(left.cues[:, -1])
                is_barred = is_left.take(cues).any(axis=1) | _repeats(cues)
                rows, places = is_right.take(cues).nonzero()
                keys = groups.take(right.owners.take(rows)) << 32 | cues[rows, places]
                is_barred[rows[(keys[:, None] == grounded).any(axis=1)]] = True
                gains[is_barred | (lefts.take(left.owners) == rights.take(right.owners))] = -np.inf
                _keep_best(best, left.owners * len(rights) + right.owners, gains, cues)
        shape = len(lefts), len(rights)
        return Paths(best.gains.reshape(shape), best.cues.reshape(*shape, depth))

    def _steps(self, nodes: Ints, most: int) -> tuple[Ints, Ints, Floats]:
        """For each of the best bonds of each node: the node's place, the cue that it leads to, and the gain."""
        places, rows = expand_ranges(self._starts.take(nodes), np.minimum(self._counts.take(nodes), most))
        return places, self._targets.take(rows), self._gains.take(rows)

    def _halves(self, nodes: Ints, most_steps: int) -> list[_Halves]:
        owners, cues, gains = self._steps(nodes, WIDTH)
        levels = [_Halves(owners, cues[:, None], gains)]
        while len(levels) < most_steps and len((last := levels[-1]).owners):
            is_best = np.arange(len(last.owners)) - last.owners.searchsorted(last.owners) < BEAM
            beam = last.take(np.flatnonzero(is_best))
            places, cues, gains = self._steps(beam.cues[:, -1], BEAM)
            earlier = beam.take(places)
            longer = _Halves(earlier.owners, np.hstack([earlier.cues, cues[:, None]]), earlier.gains + gains)
            rows = np.flatnonzero(~_repeats(longer.cues) & (cues != nodes.take(longer.owners)))
            levels.append(longer.take(rows[np.lexsort((-longer.gains[rows], longer.owners[rows]))]))
        none = np.empty(0, np.int64)
        return levels + [_Halves(none, none.reshape(0, n + 1), np.empty(0)) for n in range(len(levels), most_steps)]

    def _meeting(self, left: _Halves, right: _Halves) -> tuple[_Halves, _Halves]:
        """Every two halves that end in one cue."""
        left_ends, right_ends = left.cues[:, -1], right.cues[:, -1]
        right_rows = self._marks(left_ends).take(right_ends).nonzero()[0]
        right_ends = right_ends.take(right_rows)
        left_rows = self._marks(right_ends).take(left_ends).nonzero()[0]
        if not len(left_rows):
            return left.take(left_rows), right.take(right_rows)
        keys = np.sort(left_ends.take(left_rows) << 32 | left_rows)
        first = keys.searchsorted(right_ends << 32)
        places, members = expand_ranges(first, keys.searchsorted(right_ends + 1 << 32) - first)
        return left.take(keys.take(members) & 0xFFFFFFFF), right.take(right_rows.take(places))

    def _marks(self, nodes: Ints) -> Flags:
        marks = np.zeros(len(self._counts), np.bool_)
        marks[nodes] = True
        return marks


def _repeats(cues: Ints) -> Flags:
    found = np.zeros(len(cues), np.bool_)
    for place in range(1, cues.shape[1]):
        found |= (cues[:, :place] == cues[:, place, None]).any(axis=1)
    return found


def _keep_best(best: Paths, pairs: Ints, gains: Floats, cues: Ints) -> None:
    before = best.gains.take(pairs)
    np.maximum.at(best.gains, pairs, gains)
    wins = np.flatnonzero((gains > before) & (gains == best.gains.take(pairs)))
    best.cues[pairs.take(wins), : cues.shape[1]] = cues.take(wins, axis=0)
