"""Fits the weights of all of a relation's rules together.

Under ProbLog's semantics an answer's probability is `1 - exp(-s)`, where `s` adds `-log(1 - weight)` for each
grounding. The ratios of these terms decide the ranking, so they are fitted to rank; their scale is then fitted to make
the probabilities likeliest.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from pyreason.arrays import Floats
from pyreason.learning.evidence import Evidence

_ITERATIONS = 60
_PULL = 0.3
_HIGHEST_WEIGHT = 0.9999


class Fitted(NamedTuple):
    strengths: Floats
    """`-log(1 - weight)` for each column."""
    credit: Floats
    """How many true answers each column accounts for."""


def fitted(evidence: Evidence) -> Fitted:
    counts, is_true = evidence.counts, evidence.is_true.astype(np.float32)
    right, total = counts.T @ is_true, counts.T @ np.ones_like(is_true)
    # Few facts keep a rule near its precision, scaled so that one well above chance stands out.
    prior = np.log((right + 0.1) / (total + 5) * evidence.node_count / 27)
    scales = np.append(np.full(len(prior), 1.0), [0.1, 0.1])
    best = (
        optimize.minimize(
            _ranking_loss,
            np.zeros(len(scales)),
            (evidence, prior, scales),
            "L-BFGS-B",
            True,
            bounds=[(-15, 15)] * len(prior) + [(-100, 100), (-20, 30)],
            options={"maxfun": _ITERATIONS, "ftol": 1e-5},
        ).x
        * scales
    )
    ratios = np.exp(prior + best[:-2] + best[-2]).astype(np.float32)
    sums = counts @ ratios
    credit = ratios * (counts.T @ (is_true / (1 + sums)))
    return Fitted(ratios * _likeliest_scale(sums.astype(np.float64), evidence), credit)


def weight_of(strength: float) -> float:
    return min(float(f"{-np.expm1(-strength):.4g}"), _HIGHEST_WEIGHT)


def _ranking_loss(point: Floats, evidence: Evidence, prior: Floats, scales: Floats) -> tuple[float, Floats]:
    """Each true answer against the query's wrong ones, with odds of `(1 + s) ** sharpness`.

    `point` holds how far each log-ratio lies from its prior, a shift of them all, and the log of the sharpness.
    """
    point = point * scales
    moves, sharpness = point[:-2], np.exp(point[-1])
    ratios = np.exp(prior + moves + point[-2])
    queries, is_true, query_count = evidence.queries, evidence.is_true, len(evidence.answer_counts)
    sums = 1 + (evidence.counts @ ratios.astype(np.float32)).astype(np.float64)
    logits = np.minimum(sharpness * np.log(sums), 500)
    odds = np.exp(logits)
    rivals = evidence.node_count - evidence.answer_counts + 1 + np.bincount(queries, (odds - 1) * ~is_true, query_count)
    answered = queries[is_true]
    missed = evidence.answer_counts - np.bincount(answered, minlength=query_count)
    wholes = odds[is_true] + rivals[answered]
    loss = (np.log(wholes) - logits[is_true]).sum() + missed @ np.log1p(rivals) + _PULL / 2 * moves @ moves
    slopes = odds * (np.bincount(answered, 1 / wholes, query_count) + missed / (1 + rivals))[queries]
    slopes[is_true] = odds[is_true] / wholes - 1
    by_ratio = ratios * (evidence.counts.T @ (slopes * sharpness / sums).astype(np.float32))
    return loss, np.append(by_ratio + _PULL * moves, [by_ratio.sum(), slopes @ logits]) * scales


def _likeliest_scale(sums: Floats, evidence: Evidence) -> float:
    """One wrong answer of middling strength is added, so that a rule without exceptions stays short of certain."""
    right = sums[evidence.is_true]
    if not len(right):
        return 0.0
    wrong = sums[~evidence.is_true].sum() + right.mean()

    def slope(log_scale: float) -> float:
        return (right / np.expm1(np.minimum(np.exp(log_scale) * right, 500))).sum() - wrong

    return float(np.exp(optimize.brentq(slope, -80, 60)))
