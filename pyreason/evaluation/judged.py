"""What the evaluations of classes and of similarity share."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pyreason.abduction.examples import Example
from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.workers import Portable, Workers, gathered, map_blocks, row_blocks

if TYPE_CHECKING:
    from pyreason.distill.student import Student


def labelled(examples: Sequence[Example], file: object) -> Sequence[Example]:
    if unlabelled := sum(example.label is None for example in examples):
        raise InputError(f"{unlabelled:,} of its {len(examples):,} rows have no `label` or `score`", file)
    return examples


def judged(
    judge: Portable[Any], examples: Sequence[Example], workers: Workers, only_encoder: bool
) -> tuple[Sequence[Floats], Sequence[Floats]]:
    """The energies of a classifier or comparer, and those of its encoder alone."""
    judge.value.check(examples)
    blocks = map_blocks(partial(_energies, judge, only_encoder), row_blocks(examples), workers)
    own, alone = zip(*gathered(blocks, "judging", len(examples), "row"), strict=True)
    return own, alone


def student_for(folder: str | os.PathLike[str], task: str, scheduler: str | None = None) -> "Student":
    if scheduler is not None:
        raise InputError("a student runs in this process, so it takes no --scheduler")
    from pyreason.distill.student import Student

    student = Student.load(folder)
    if student.kind != task:
        raise InputError(f"this student's task is {student.kind}, not {task}", folder)
    return student


def _energies(judge: Portable[Any], only_encoder: bool, block: Sequence[Example]) -> list[tuple[Floats, Floats]]:
    alone = judge.value.by_encoder_alone(block)
    own = alone if only_encoder else [decision.energies for decision in judge.value.decide(block)]
    return list(zip(own, alone, strict=True))
