"""Finds the weights under which some examples are likeliest."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import optimize, special

from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.learning.held_out import File
from pyreason.learning.learned import LearnedRules
from pyreason.learning.weights.examples import read_examples, stored_examples
from pyreason.learning.weights.formulas import Formula, Formulas
from pyreason.learning.weights.template import Template

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_LARGEST_LOGIT = 14
_SOURCE = "<source>"


def fit_weights(
    reasoner: "Reasoner", file: File, examples: File | None, seed: int, timeout: float | None
) -> LearnedRules:
    if examples is None and not len(reasoner.kb):
        raise InputError("there is nothing to fit the weights to; give --kb or --examples")
    template = Template(Path(file))
    try:
        counts = _counted_formulas(reasoner, template, examples, seed, timeout)
    except InputError as error:
        if error.file != _SOURCE:
            raise
        raise InputError(error.cause, file, error.line) from None
    used = {chance for formula in counts for chance in formula.chances}
    for marker, line in zip(template.markers, template.lines, strict=True):
        if marker not in used:
            hint = "" if examples else "; without --examples, it must help to derive facts of a stored relation"
            raise InputError(f"no example depends on this weight{hint}", file, line)
    # Equal starts would leave the weights of clauses that play the same part equal for good.
    start = special.logit(np.clip(template.starts, 0.01, 0.99)) + np.random.default_rng(seed).normal(
        0, 0.1, len(template.starts)
    )
    blanks = {marker: number for number, marker in enumerate(template.markers)}
    bounds = [(-_LARGEST_LOGIT, _LARGEST_LOGIT)] * len(start)
    options = {"gtol": 1e-7, "ftol": 1e-13}
    best = optimize.minimize(_surprise, start, (counts, blanks), "L-BFGS-B", True, bounds=bounds, options=options).x
    return LearnedRules(template.filled(float(f"{weight:.4g}") for weight in special.expit(best)), len(best))


def _counted_formulas(
    reasoner: "Reasoner", template: Template, file: File | None, seed: int, timeout: float | None
) -> dict[Formula, float]:
    marked = reasoner.with_rules(source=template.filled(template.markers))
    examples = stored_examples(marked, seed, timeout) if file is None else read_examples(Path(file))
    formulas = Formulas(marked, (goal for example in examples for goal, _ in example.observed), timeout)
    counts: dict[Formula, float] = defaultdict(float)
    for example in examples:
        formula = formulas.of(example.observed, without_own_facts=file is None)
        if not formula.diagram.is_false():
            counts[formula] += example.share
        elif file is not None:
            raise InputError("no weights make this example possible", file, example.line)
    return counts


def _surprise(logits: Floats, counts: Mapping[Formula, float], blanks: Mapping[float, int]) -> tuple[float, Floats]:
    """Minus the log-likelihood, and its gradient."""
    weights, total, slopes = special.expit(logits).tolist(), 0.0, np.zeros(len(logits))
    for (diagram, chances), count in counts.items():
        counter = diagram.wmc(log_mode=True)
        for variable in range(1, diagram.manager.var_count() + 1):
            chance = chances[variable - 1] if variable <= len(chances) else 0.5
            chance = weights[blanks[chance]] if chance in blanks else chance
            counter.set_literal_weight(variable, math.log(chance))
            counter.set_literal_weight(-variable, math.log1p(-chance))
        total -= count * counter.propagate()
        for variable, chance in enumerate(chances, 1):
            if chance in blanks:
                slopes[blanks[chance]] += count * (weights[blanks[chance]] - math.exp(counter.literal_pr(variable)))
    return total, slopes
