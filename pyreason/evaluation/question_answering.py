"""Accuracy on multiple-choice questions, beside controls that do no reasoning."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from pyreason.abduction.questions import Question
from pyreason.abduction.texts import Texts
from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.progress import progress_bar

_Z = 1.959964
_BLOCK = 256


class Answerer(Protocol):
    @property
    def method(self) -> str: ...

    def ranks(self, questions: Sequence[Question]) -> list[Floats]:
        """A number for each choice; the lowest is picked."""


@dataclass(frozen=True)
class QuestionReport:
    """`credit` has, for each question, 1 if it was answered rightly, or 1/n if the right choice tied with others."""

    method: str
    credit: Floats
    controls: Mapping[str, Floats]
    balance: Floats
    """Each question's weight in the balanced accuracy."""

    @property
    def accuracy(self) -> float:
        return float(self.credit.mean())

    def as_dict(self) -> dict[str, Any]:
        controls = {name: self._figures(credit) for name, credit in self.controls.items()}
        return self._figures(self.credit) | {"questions": len(self.credit), "method": self.method, "controls": controls}

    def __str__(self) -> str:
        lines = [f"{'':20}{'accuracy':>9}{'95% interval':>16}{'balanced':>10}"]
        rows = {self.method: self.credit} | {f"  {name.replace('_', ' ')}": own for name, own in self.controls.items()}
        for name, credit in rows.items():
            figures = self._figures(credit)
            interval = "{:.1f} to {:.1f}".format(*(100 * end for end in figures["interval"]))
            accuracy, balanced = 100 * figures["accuracy"], 100 * figures["balanced_accuracy"]
            lines.append(f"{name:20}{accuracy:>9.1f}{interval:>16}{balanced:>10.1f}")
        return "\n".join([*lines, f"\nPercentages of {len(self.credit):,} questions. The indented rows are controls."])

    def _figures(self, credit: Floats) -> dict[str, Any]:
        accuracy = float(credit.mean())
        interval = wilson_interval(accuracy, len(credit))
        return {"accuracy": accuracy, "interval": interval, "balanced_accuracy": float(credit @ self.balance)}


def evaluate_questions(answerer: Answerer, questions: Sequence[Question], texts: Texts) -> QuestionReport:
    if unlabelled := sum(question.label is None for question in questions):
        raise InputError(
            f"{unlabelled:,} of the {len(questions):,} questions have no label; "
            "give each a `label`, or name a file of them with --labels"
        )
    if not questions:
        raise InputError("there are no questions")
    own, blind, similar = list[Floats](), list[Floats](), list[Floats]()
    with progress_bar("answering", len(questions), "question") as bar:
        for start in range(0, len(questions), _BLOCK):
            block = questions[start : start + _BLOCK]
            texts.prepare(text for question in block for text in (question.evidence, *question.choices))
            found = answerer.ranks([*block, *(replace(question, context="") for question in block)])
            own += found[: len(block)]
            blind += found[len(block) :]
            similar += [_by_similarity(question, texts) for question in block]
            bar.update(len(block))
    controls = {
        "chance": [np.zeros(len(question.choices)) for question in questions],
        "longest_choice": [_length_ranks(question) for question in questions],
        "encoder_alone": similar,
        "no_context": blind,
    }
    credits = {name: _credit(ranks, questions) for name, ranks in controls.items()}
    return QuestionReport(answerer.method, _credit(own, questions), credits, _balance(questions))


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    spread = _Z * math.sqrt(share * (1 - share) / count + (_Z / count / 2) ** 2)
    centre, scale = share + _Z**2 / count / 2, 1 + _Z**2 / count
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def _credit(ranks: Sequence[Floats], questions: Sequence[Question]) -> Floats:
    picked = (own == own.min() for own in ranks)
    return np.array([marks[question.label] / marks.sum() for marks, question in zip(picked, questions, strict=True)])


def _by_similarity(question: Question, texts: Texts) -> Floats:
    vectors = texts.of([question.evidence, *question.choices]).astype(np.float64)
    return -np.vecdot(vectors[1:], vectors[0])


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
