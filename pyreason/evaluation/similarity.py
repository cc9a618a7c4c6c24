"""How well similarities agree with people's scores, beside controls that do no reasoning."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.stats import rankdata

from pyreason.abduction.examples import Example
from pyreason.abduction.settings import ChoiceSettings
from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.evaluation.judged import judged, labelled, student_for
from pyreason.evaluation.question_answering import Z_95, figure_table
from pyreason.tasks.example_files import ExampleFile
from pyreason.workers import Portable, Workers

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@dataclass(frozen=True)
class SimilarityReport:
    method: str
    scores: Floats
    controls: Mapping[str, Floats]
    gold: Floats

    def as_dict(self) -> dict[str, Any]:
        controls = {name: self._figures(scores) for name, scores in self.controls.items()}
        return self._figures(self.scores) | {"rows": len(self.gold), "method": self.method, "controls": controls}

    def __str__(self) -> str:
        table = figure_table(self.as_dict(), {"spearman": "Spearman", "pearson": "Pearson"})
        return f"{table}\n\nCorrelations times 100, on {len(self.gold):,} pairs. The indented rows are controls."

    def _figures(self, scores: Floats) -> dict[str, Any]:
        spearman = _correlation(rankdata(scores), rankdata(self.gold))
        interval = spearman_interval(spearman, len(scores))
        return {"spearman": spearman, "interval": interval, "pearson": _correlation(scores, self.gold)}


def evaluate_similarity(
    reasoner: "Reasoner",
    file: str | os.PathLike[str],
    *,
    settings: ChoiceSettings = ChoiceSettings(),  # noqa: B008
    student: str | os.PathLike[str] | None = None,
    workers: Workers = Workers(),  # noqa: B008
) -> SimilarityReport:
    """Of the reasoner, or of a student's folder."""
    examples = labelled(ExampleFile(file).with_scores(), file)
    gold = np.array([example.label for example in examples], np.float64)
    if not np.ptp(gold):
        raise InputError("all its scores are the same, so there is nothing to correlate", file)
    pupil = None if student is None else student_for(student, "similarity", workers.scheduler)
    judge = Portable(partial(reasoner.comparer, settings.portable()))
    own, alone = (-np.array(found)[:, -1] for found in judged(judge, examples, workers, only_encoder=pupil is not None))
    if pupil is not None:
        own = np.array(pupil.similarities([(row.text, row.text_pair) for row in examples]), np.float64)
    controls = {"encoder_alone": alone, "word_overlap": np.array([_overlap(example) for example in examples])}
    return SimilarityReport("student" if pupil else "energy", own, controls, gold)


def spearman_interval(spearman: float, count: int) -> tuple[float, float]:
    """Fisher's transformation, with Bonett and Wright's variance."""
    if count <= 3:
        return -1.0, 1.0
    # A perfect order would have an interval of no width, so it counts as if two neighbours had changed places.
    highest = 1 - max(12 / (count**3 - count), 1e-12)
    centre = math.atanh(max(-highest, min(spearman, highest)))
    spread = Z_95 * math.sqrt((1 + spearman**2 / 2) / (count - 3))
    return min(spearman, math.tanh(centre - spread)), max(spearman, math.tanh(centre + spread))


def _correlation(scores: Floats, gold: Floats) -> float:
    """0 for scores that are all the same."""
    return float(np.corrcoef(scores, gold)[0, 1]) if np.ptp(scores) else 0.0


def _overlap(example: Example) -> float:
    left, right = (set(re.findall(r"\w+", text.casefold())) for text in (example.text, example.text_pair))
    return len(left & right) / max(len(left | right), 1)
