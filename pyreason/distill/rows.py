"""The rows of a file, as a student of some task reads them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pyreason.abduction.questions import MAX_CHOICES, Question
from pyreason.distill.label_file import Task
from pyreason.distill.lessons import Item, check_items
from pyreason.errors import InputError
from pyreason.tasks.example_files import ExampleFile, read_examples
from pyreason.tasks.question_files import read_questions


def read_rows(file: str | os.PathLike[str], task: Task, texts: int | None) -> Sequence[Item]:
    items = read_questions(file) if task == "choice" else ExampleFile(file).examples
    with blamed_on(file):
        check_items(items, task, texts)
    return items


def read_gold_rows(file: str | os.PathLike[str], task: Task | None, classes: Sequence[str]) -> Sequence[Item]:
    """With no task, as whatever the file holds."""
    if task is None:
        advice = "for texts or pairs, give each a `label` or a `score`"
        found = questions_or_examples(Path(file), lambda own: bool(own.written_classes), advice)
        return read_examples(file) if isinstance(found, ExampleFile) else found
    if task == "choice":
        return read_questions(file)
    return ExampleFile(file).with_scores() if task == "similarity" else ExampleFile(file).with_classes(classes)


def task_of(gold: Sequence[Item]) -> tuple[Task, tuple[str, ...]]:
    """With its classes, in the order of the alphabet."""
    if not gold or isinstance(gold[0], Question):
        return "choice", ()
    if isinstance(gold[0].label, int | float):
        return "similarity", ()
    classes = sorted({str(item.label) for item in gold if item.label is not None})
    if not 2 <= len(classes) <= MAX_CHOICES:
        raise InputError(f"the labels must name 2 to {MAX_CHOICES} classes, not {len(classes):,}")
    return "classification", tuple(classes)


@contextmanager
def blamed_on(file: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.file is not None or not isinstance(file, str | os.PathLike):
            raise
        raise InputError(error.cause, file) from error


def questions_or_examples(
    path: Path, is_clear: Callable[[ExampleFile], bool], advice: str
) -> Sequence[Question] | ExampleFile:
    """Texts that are not clear about their task may be faulty questions, so they get that error and `advice`."""
    try:
        return read_questions(path)
    except InputError as error:
        try:
            file = ExampleFile(path)
        except InputError as other:
            # The reader that got further has the file's own fault to tell.
            raise (other if path.is_dir() or (other.line or 1) > (error.line or 1) else error) from None
        if not is_clear(file):
            cause = advice if path.is_dir() else f"{error.cause}; or, {advice}"
            raise InputError(cause, error.file, error.line) from None
    return file
