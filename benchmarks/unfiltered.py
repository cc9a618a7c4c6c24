"""Estimates the MRR that dev would have if the facts of a test split, which is not at hand, were filtered out too.

A true fact that outranks an answer was dealt to dev or to test by chance. So if `k` of dev's outrank it and `t` of
test's, and the splits are equally large, `z**t * (2 - z)**k` has the mean 1. The integral from 0 to 1 of
`z**(rank - 1) * (2 - z)**k` is then an unbiased estimate of `1 / (rank - t)`.
"""

from functools import cache, partial

import numpy as np

from pyreason.learning.ranks import filtered_ranks


def estimated_shares(scorer, graph, facts):
    """For each query of `facts`, the estimate of 1 / rank."""
    queries = facts.both_ways()
    ranks = filtered_ranks(scorer, queries, graph.knowing(facts), "ranking")
    # An answer that is not filtered out ties with itself.
    rivals = filtered_ranks(scorer, queries, graph, "ranking") - 0.5 - ranks
    z = (np.arange(2000)[:, None] + 0.5) / 2000
    return (z ** (ranks - 1) * (2 - z) ** rivals).mean(axis=0)


def describe(scorer, held_out):
    """With a check where the truth is known: each half of dev in turn plays the missing split for the other."""
    graph, dev = held_out.graph, held_out.tested
    table = cache(partial(scorer, np.arange(graph.node_count)))

    def scorer(sources, link):
        return table(link)[sources]

    shares = 100 * estimated_shares(scorer, graph, dev)
    halves = np.array_split(np.random.default_rng(0).permutation(len(dev.heads)), 2)
    checked = np.concatenate([estimated_shares(scorer, graph, dev.take(half)) for half in halves])
    true = 1 / filtered_ranks(scorer, dev.both_ways(), held_out.known, "ranking")
    return (
        f"With the test facts filtered out, about {shares.mean():.1f} ± {shares.std() / len(shares) ** 0.5:.1f}. "
        f"From halves of dev, the same method gives {100 * checked.mean():.1f} for the true {100 * true.mean():.1f}."
    )
