"""Accuracy on multiple-choice questions, beside controls that do no reasoning."""

import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings
from pyreason.arrays import Floats
from pyreason.errors import InputError, SetupError
from pyreason.evaluation.judged import student_for
from pyreason.workers import Portable, Workers, gathered, map_blocks, row_blocks

if TYPE_CHECKING:
    from pyreason.abduction.choosing import Chooser
    from pyreason.reasoner import Reasoner

Z_95 = 1.959964
STUDENT_BLOCK = 512


class Answerer(Protocol):
    @property
    def method(self) -> str: ...

    def ranks(self, questions: Sequence[Question]) -> list[Floats]:
        """A number for each choice; the lowest is picked."""

    def cosines(self, questions: Sequence[Question]) -> list[Floats]:
        """What its encoder alone makes of each choice; the highest is picked."""


class _Ranks(NamedTuple):
    own: Floats
    blind: Floats
    similar: Floats | None


@dataclass(frozen=True)
class QuestionReport:
    """`credit` has, for each question, 1 if it was answered rightly, or 1/n if the right choice tied with others."""

    method: str
    credit: Floats
    controls: Mapping[str, Floats]
    balance: Floats
    """Each question's weight in the balanced accuracy."""
    unit: str = "questions"

    @property
    def accuracy(self) -> float:
        return float(self.credit.mean())

    def as_dict(self) -> dict[str, Any]:
        controls = {name: self._figures(credit) for name, credit in self.controls.items()}
        return self._figures(self.credit) | {self.unit: len(self.credit), "method": self.method, "controls": controls}

    def __str__(self) -> str:
        table = figure_table(self.as_dict(), {"accuracy": "accuracy", "balanced_accuracy": "balanced"})
        return f"{table}\n\nPercentages of {len(self.credit):,} {self.unit}. The indented rows are controls."

    def _figures(self, credit: Floats) -> dict[str, Any]:
        accuracy = float(credit.mean())
        interval = wilson_interval(accuracy, len(credit))
        return {"accuracy": accuracy, "interval": interval, "balanced_accuracy": float(credit @ self.balance)}


def evaluate_chooser(
    reasoner: "Reasoner", settings: ChoiceSettings, questions: Sequence[Question], workers: Workers
) -> QuestionReport:
    chooser = Portable(partial(reasoner.chooser, settings.portable()))
    found = map_blocks(partial(_chooser_ranks, chooser), row_blocks(questions), workers)
    return _report(chooser.value.method, questions, found)


def evaluate_student(folder: str | os.PathLike[str], questions: Sequence[Question]) -> QuestionReport:
    """A student may have come to this machine without the encoder that it started from, which only a control needs."""
    student, has_encoder = student_for(folder, "choice"), True
    try:
        student.cosines(questions[:1])
    except SetupError:
        has_encoder = False
        print(f"The control `encoder alone` is left out, since {student.encoder} cannot be loaded.", file=sys.stderr)
    return evaluate_questions(student, questions, has_encoder)


def evaluate_questions(answerer: Answerer, questions: Sequence[Question], has_encoder: bool = True) -> QuestionReport:
    """In this process alone."""
    blocks = row_blocks(questions, STUDENT_BLOCK)
    return _report(answerer.method, questions, (_ranks(answerer, block, has_encoder) for block in blocks))


def _chooser_ranks(chooser: Portable["Chooser"], block: Sequence[Question]) -> list[_Ranks]:
    return _ranks(chooser.value, block)


def _ranks(answerer: Answerer, block: Sequence[Question], has_encoder: bool = True) -> list[_Ranks]:
    found = answerer.ranks([*block, *(replace(question, context="") for question in block)])
    similar = [-cosines for cosines in answerer.cosines(block)] if has_encoder else [None] * len(block)
    return list(map(_Ranks, found, found[len(block) :], similar))


def _report(method: str, questions: Sequence[Question], blocks: Iterable[list[_Ranks]]) -> QuestionReport:
    if unlabelled := sum(question.label is None for question in questions):
        raise InputError(
            f"{unlabelled:,} of the {len(questions):,} questions have no label; "
            "give each a `label`, or name a file of them with --labels"
        )
    if not questions:
        raise InputError("there are no questions")
    own, blind, similar = zip(*gathered(blocks, "answering", len(questions), "question"), strict=True)
    controls = {
        "chance": [np.zeros(len(question.choices)) for question in questions],
        "longest_choice": [_length_ranks(question) for question in questions],
        "encoder_alone": similar,
        "no_context": blind,
    }
    labels = [question.label or 0 for question in questions]
    credits = {name: credit_of(ranks, labels) for name, ranks in controls.items() if ranks[0] is not None}
    return QuestionReport(method, credit_of(own, labels), credits, _balance(questions))


def figure_table(report: Mapping[str, Any], headings: Mapping[str, str]) -> str:
    """Of a report's `as_dict`. `headings` names the figure that has the interval, and one more."""
    (first, first_heading), (second, second_heading) = headings.items()
    lines = [f"{'':20}{first_heading:>9}{'95% interval':>16}{second_heading:>10}"]
    controls = {f"  {name.replace('_', ' ')}": own for name, own in report["controls"].items()}
    for name, own in ({report["method"]: report} | controls).items():
        interval = "{:.1f} to {:.1f}".format(*(100 * end for end in own["interval"]))
        lines.append(f"{name:20}{100 * own[first]:>9.1f}{interval:>16}{100 * own[second]:>10.1f}")
    return "\n".join(lines)


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    spread = Z_95 * math.sqrt(share * (1 - share) / count + (Z_95 / count / 2) ** 2)
    centre, scale = share + Z_95**2 / count / 2, 1 + Z_95**2 / count
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def credit_of(ranks: Iterable[Floats], labels: Sequence[int]) -> Floats:
    picked = (own == own.min() for own in ranks)
    return np.array([marks[label] / marks.sum() for marks, label in zip(picked, labels, strict=True)])


def _length_ranks(question: Question) -> Floats:
    """0 for the choice with the most characters, or the first of them."""
    return np.argsort([-len(choice) for choice in question.choices], kind="stable").argsort().astype(np.float64)


def _balance(questions: Sequence[Question]) -> Floats:
    """Among questions with as many choices, each length rank of the right one weighs the same."""
    sizes = np.array([len(question.choices) for question in questions])
    ranks = np.array([_length_ranks(question)[question.label] for question in questions])
    weights = np.zeros(len(questions))
    for size in set(sizes.tolist()):
        own = sizes == size
        _, groups, counts = np.unique(ranks[own], return_inverse=True, return_counts=True)
        weights[own] = own.mean() / len(counts) / counts[groups]
    return weights
