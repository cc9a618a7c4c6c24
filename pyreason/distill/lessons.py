"""The rows of every task in one form, with what a student is to say of each."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from pyreason.abduction.examples import Example
from pyreason.abduction.questions import Question
from pyreason.distill.label_file import LabelRow, Labels, Task
from pyreason.errors import InputError

Item: TypeAlias = Question | Example

_TOPS_OF_SCALES = (1, 5, 10, 100)


class Lesson(NamedTuple):
    """Each of `compared` is held against `given`, which ends with `asked`.

    `target` has a probability for each choice or class, or one similarity.
    """

    given: str
    compared: tuple[str, ...]
    asked: str = ""
    target: tuple[float, ...] = ()


def lesson_of(item: Item, target: Sequence[float] = ()) -> Lesson:
    """A single text is held against itself."""
    if isinstance(item, Question):
        return Lesson(item.evidence, item.choices, item.parts[1], tuple(target))
    return Lesson(item.text, (item.text_pair or item.text,), "", tuple(target))


def teacher_lessons(labels: Labels, temperature: float, confident: float) -> list[Lesson]:
    """A similarity has no confidence and no temperature."""
    if labels.provenance.task == "similarity":
        return [lesson_of(row.item, [row.similarity or 0.0]) for row in labels.rows]
    groups: dict[int, list[LabelRow]] = {}
    for row in labels.rows:
        # Class by class, or an easy class would crowd out the others.
        groups.setdefault(int(np.argmax(row.soft_labels)) if labels.provenance.classes else 0, []).append(row)
    kept = (sorted(rows, key=_doubt)[: math.ceil(confident * len(rows))] for rows in groups.values())
    return [lesson_of(row.item, _tempered(row.soft_labels, temperature)) for rows in kept for row in rows]


def gold_lessons(items: Sequence[Item], task: Task, classes: Sequence[str]) -> list[Lesson]:
    """People's similarities are divided by the top of their scale."""
    if unlabelled := sum(item.label is None for item in items):
        raise InputError(f"{unlabelled:,} of the {len(items):,} labelled rows have no label")
    if task != "similarity":
        return [lesson_of(item, _one_hot(item, classes)) for item in items]
    scores = [item.label for item in items if isinstance(item.label, int | float)]
    if len(scores) < len(items):
        raise InputError("the label of a similarity must be a number")
    highest = max(map(abs, scores), default=0)
    top = next((top for top in _TOPS_OF_SCALES if top >= highest), highest)
    return [lesson_of(item, [score / top]) for item, score in zip(items, scores, strict=True)]


def text_count(items: Iterable[Item]) -> int | None:
    """1 for single texts and 2 for pairs, if all rows are alike in that."""
    counts = {1 + bool(item.text_pair) for item in items if isinstance(item, Example)}
    return counts.pop() if len(counts) == 1 else None


def check_items(items: Sequence[Item], task: Task, texts: int | None = None) -> None:
    """`texts` is the number of texts that a row must have, where that is known."""
    for item in items:
        if not isinstance(item, Question if task == "choice" else Example):
            raise InputError(f"a student of the task {task} cannot read a {type(item).__name__}")
        if task == "similarity" and isinstance(item, Example) and not item.text_pair:
            raise InputError(f"a similarity needs two texts, but {item.text[:60]!r} is alone")
        if texts and isinstance(item, Example) and text_count([item]) != texts:
            learned, has = ("single texts", "has a second text") if texts == 1 else ("pairs of texts", "is alone")
            raise InputError(f"the student learned from {learned}, but {item.text[:60]!r} {has}")


def _doubt(row: LabelRow) -> float:
    *_, second, best = sorted(row.soft_labels)
    return second - best


def _tempered(soft_labels: Sequence[float], temperature: float) -> list[float]:
    if min(soft_labels) < 0 or not any(soft_labels):
        raise InputError(f"the soft labels {list(soft_labels)} are not probabilities")
    odds = (np.array(soft_labels) / max(soft_labels)) ** (1 / temperature)
    return (odds / odds.sum()).tolist()


def _one_hot(item: Item, classes: Sequence[str]) -> list[float]:
    if isinstance(item, Question):
        return [float(place == item.label) for place in range(len(item.choices))]
    marks = [float(name.casefold() == str(item.label).casefold()) for name in classes]
    if not any(marks):
        raise InputError(f"the label {item.label!r} is none of the classes {', '.join(classes)}")
    return marks
