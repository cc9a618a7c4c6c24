"""The rows of a file, as a student of some task reads them."""

import os
from collections.abc import Sequence

from pyreason.distill.label_file import Task
from pyreason.distill.lessons import Item
from pyreason.tasks.example_files import ExampleFile
from pyreason.tasks.question_files import read_questions


def read_rows(file: str | os.PathLike[str], task: Task) -> Sequence[Item]:
    return read_questions(file) if task == "choice" else ExampleFile(file).examples


def read_gold_rows(file: str | os.PathLike[str], task: Task, classes: Sequence[str]) -> Sequence[Item]:
    if task == "choice":
        return read_questions(file)
    return ExampleFile(file).with_scores() if task == "similarity" else ExampleFile(file).with_classes(classes)
