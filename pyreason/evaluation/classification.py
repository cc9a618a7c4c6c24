"""Accuracy on texts with classes, beside controls that do no reasoning."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pyreason.abduction.hypotheses import Classes, ClassSource
from pyreason.abduction.settings import ChoiceSettings
from pyreason.arrays import Floats
from pyreason.errors import InputError
from pyreason.evaluation.judged import judged, labelled, student_for
from pyreason.evaluation.question_answering import STUDENT_BLOCK, QuestionReport, credit_of
from pyreason.tasks.example_files import ExampleFile
from pyreason.workers import Portable, Workers, gathered, row_blocks

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


def evaluate_classes(
    reasoner: "Reasoner",
    file: str | os.PathLike[str],
    classes: ClassSource | None = None,
    *,
    settings: ChoiceSettings = ChoiceSettings(),  # noqa: B008
    student: str | os.PathLike[str] | None = None,
    workers: Workers = Workers(),  # noqa: B008
) -> QuestionReport:
    """Of the reasoner, or of a student's folder. Without `classes`, the file must be one that has stock classes."""
    table = ExampleFile(file)
    pupil = None if student is None else student_for(student, "classification", workers.scheduler)
    source = table.stock if classes is None else classes
    if source is None and pupil is None:
        raise InputError("name its classes with --classes or --class", file)
    worded = None if source is None else Classes(source)
    names = pupil.classes if pupil else worded.names if worded else ()
    examples = labelled(table.with_classes(names), file)
    places = np.array([names.index(str(example.label)) for example in examples])
    counts = np.bincount(places, minlength=len(names))
    ranks: dict[str, Sequence[Floats]] = {
        "chance": [np.zeros(len(names))] * len(places),
        "commonest_class": [-counts.astype(np.float64)] * len(places),
    }
    if worded is not None:
        if set(worded.names) != set(names):
            raise InputError(f"the student's classes are {', '.join(names)}, not {', '.join(worded.names)}")
        worded = Classes({name: worded.wordings[name] for name in names})
        judge = Portable(partial(reasoner.classifier, worded, settings.portable()))
        own, ranks["encoder_alone"] = judged(judge, examples, workers, only_encoder=pupil is not None)
    if pupil is not None:
        blocks = row_blocks([(example.text, example.text_pair) for example in examples], STUDENT_BLOCK)
        found = (list(pupil.class_energies(block)) for block in blocks)
        own = gathered(found, "predicting", len(examples), "row")
    credits = {name: credit_of(each, places.tolist()) for name, each in ranks.items()}
    balance = 1 / counts[places] / np.count_nonzero(counts)
    return QuestionReport("student" if pupil else "energy", credit_of(own, places.tolist()), credits, balance, "rows")
