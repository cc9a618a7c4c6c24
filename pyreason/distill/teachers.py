"""Which task some rows belong to, and who judges them."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from pyreason.abduction.examples import SIMILARITY_CLASSES, Example
from pyreason.abduction.hypotheses import Classes, ClassSource
from pyreason.abduction.questions import Question
from pyreason.abduction.settings import ChoiceSettings
from pyreason.distill.label_file import Provenance, Task, item_record
from pyreason.distill.rows import questions_or_examples
from pyreason.errors import InputError
from pyreason.places import portable_name
from pyreason.recipes import digest
from pyreason.tasks.example_files import ExampleFile
from pyreason.tasks.question_files import read_questions
from pyreason.workers import Portable

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

Rows = str | os.PathLike[str] | Iterable[Question] | Iterable[Example]
_HOW_TO_SAY = "to classify its rows, give --classes or --class; to compare pairs, --task similarity"


@dataclass(frozen=True)
class LabelSettings:
    """`task=None` goes by `classes`, or else by the rows. `classes` are as in `Reasoner.classifier`."""

    task: Task | None = None
    classes: ClassSource | None = None
    choosing: ChoiceSettings = ChoiceSettings()  # noqa: RUF009
    temperature: float = 1.0
    interpretations: bool = False

    def __post_init__(self) -> None:
        if self.task not in (None, *get_args(Task)):
            raise InputError(f"there is no task {self.task!r}; choose from {', '.join(get_args(Task))}")
        if self.classes is not None and self.task not in (None, "classification"):
            raise InputError(f"the task {self.task} takes no classes")
        if not 0 < self.temperature < math.inf:
            raise InputError(f"the temperature must be a number over 0, not {self.temperature}")


class Lesson(NamedTuple):
    """`teacher` is a chooser, a classifier or a comparer."""

    teacher: Portable[Any]
    items: Sequence[Question | Example]
    provenance: Provenance


def lesson(reasoner: "Reasoner", rows: Rows, settings: LabelSettings) -> Lesson:
    if isinstance(rows, str | os.PathLike):
        items, settings = _from_file(Path(rows), settings)
    else:
        items = list[Question | Example](rows)
    task, recipe = _task(items, settings), reasoner.recipe
    choosing = settings.choosing.portable()
    digests = {"input": digest([item_record(item) for item in items])} | recipe.digests
    teacher: Portable[Any]
    names: tuple[str, ...] = ()
    if task == "choice":
        teacher = Portable(partial(reasoner.chooser, choosing))
    elif settings.classes is None:
        teacher, names = Portable(partial(reasoner.comparer, choosing)), SIMILARITY_CLASSES
    else:
        classes = Classes(settings.classes)
        teacher, names = Portable(partial(reasoner.classifier, classes, choosing)), classes.names
        digests["wordings"] = digest(classes.wordings)
    if task != "choice":
        teacher.value.check(items)
    nodes, texts = teacher.value.encoders if task == "choice" else [teacher.value.texts] * 2
    own = asdict(choosing) | {"method": teacher.value.method}
    own |= {"text_encoder": portable_name(texts.encoder.name), "encoder": portable_name(nodes.encoder.name)}
    own |= {"temperature": settings.temperature, "interpretations": settings.interpretations}
    return Lesson(teacher, items, Provenance(task, names, recipe.kb, recipe.rules, own, digests, len(items)))


def _task(items: Sequence[Question | Example], settings: LabelSettings) -> Task:
    if not items:
        raise InputError("there is nothing to label")
    task = settings.task or ("choice" if settings.classes is None else "classification")
    if not all(isinstance(item, Question if task == "choice" else Example) for item in items):
        raise InputError("expected a Question for each row, or else an Example, with classes or the task similarity")
    if task == "classification" and settings.classes is None:
        raise InputError("classification needs classes; give --classes or --class")
    return task


def _from_file(path: Path, settings: LabelSettings) -> tuple[Sequence[Question | Example], LabelSettings]:
    if settings.task == "choice":
        return read_questions(path), settings
    if settings.task is not None or settings.classes is not None:
        file = ExampleFile(path)
        if settings.task == "classification" and settings.classes is None:
            settings = replace(settings, classes=file.stock)
        return file.examples, settings
    found = questions_or_examples(path, lambda own: own.stock is not None or own.has_scores, _HOW_TO_SAY)
    if not isinstance(found, ExampleFile):
        return found, settings
    return found.examples, replace(settings, task=None if found.stock else "similarity", classes=found.stock)
