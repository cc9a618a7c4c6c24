"""Training a student: first on the teacher's labels, then on gold ones."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TypeAlias

import torch

from pyreason.distill.batches import Batcher
from pyreason.distill.folders import check_replaceable, clear_workshop, replace_student, workshop
from pyreason.distill.gold import learn_gold
from pyreason.distill.inheriting import has_networks_for, inherited
from pyreason.distill.label_file import Labels, Task, read_labels
from pyreason.distill.lessons import Item, Lesson, check_items, gold_lessons, teacher_lessons, text_count
from pyreason.distill.readers import Transformer
from pyreason.distill.rows import blamed_on, read_gold_rows, task_of
from pyreason.distill.settings import StudentSettings
from pyreason.distill.stages import train_stage, training_arguments
from pyreason.distill.student import Student
from pyreason.errors import InputError
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.matching.writing import sole_writer
from pyreason.places import portable_name
from pyreason.recipes import digest

File: TypeAlias = str | os.PathLike[str]

_CENTRED_ON = 48


def train_student(
    labels: File | None,
    folder: File,
    settings: StudentSettings = StudentSettings(),  # noqa: B008
    *,
    labelled: File | Sequence[Item] = (),
    start: File | None = None,
) -> Student:
    """Distil a label file into a student in `folder`. The same call resumes a run that was stopped.

    `labelled` are rows with gold labels, and `start` is a student to go on from.
    """
    target = Path(folder)
    check_replaceable(target)
    if labels is None and settings.extra:
        raise InputError("extra questions go with a teacher's labels; name a label file")
    if start is not None and (settings.architecture != "encoder" or settings.encoder is not None):
        raise InputError("a student to start from keeps its own architecture and encoder, so name neither")
    taught = None if labels is None else read_labels(labels)
    earlier = None if start is None else Student.load(start)
    known = _known_task(taught, earlier)
    gold = read_gold_rows(labelled, *known or (None, ())) if isinstance(labelled, str | os.PathLike) else labelled
    texts = earlier.texts if earlier else text_count([row.item for row in taught.rows] if taught else gold)
    with blamed_on(labelled):
        task, classes = known or task_of(gold)
        check_items(gold, task, texts)
        stages = {"the teacher": [], "gold labels": gold_lessons(gold, task, classes)}
    if taught:
        with blamed_on(labels):
            check_items([row.item for row in taught.rows], task, texts)
        stages["the teacher"] = _taught(taught, settings)
    if not any(stages.values()):
        raise InputError("there is nothing to learn from; name a label file, or gold rows with --labelled")
    encoder = _encoder(settings, taught)
    is_new_encoder = earlier is None and settings.architecture == "encoder"
    inherits = is_new_encoder and taught is not None and has_networks_for(taught.provenance, encoder)
    if settings.kb and not (settings.extra or inherits):
        raise InputError("here the knowledge base serves only extra questions; say how many with --extra")
    torch.manual_seed(settings.seed)
    student = earlier or Student.untrained(settings.architecture, encoder, task, classes)
    student.texts = texts
    if earlier is None and task != "similarity":
        _centre(student, next(lessons for lessons in stages.values() if lessons))
    if taught and inherits:
        student.network.expecting = inherited(taught.provenance, settings.kb, student.network.reader.width)
    if isinstance(student.network.reader, Transformer):
        student.network.reader.tune_only_top(settings.layers)
    try:
        _train(student, stages, settings, target)
    except Exception as error:  # On a full disk, torch, safetensors and tokenizers each raise their own.
        if not re.search(r"\(os error \d+\)|inline_container|iostream error", str(error)):
            raise
        raise InputError(
            f"could not be written: {error}; the same command goes on from the last checkpoint", target
        ) from error
    return student


def _train(student: Student, stages: dict[str, list[Lesson]], settings: StudentSettings, target: Path) -> None:
    place = workshop(target)
    processes = training_arguments(place, settings)
    weights = [own.double().sum().item() for own in student.network.parameters()]
    run = place / f"run-{digest([stages, asdict(settings), weights, processes.world_size])}"
    with ExitStack() as stack:
        with processes.main_process_first(local=False):
            if processes.process_index == 0:
                stack.enter_context(sole_writer(place))
        rows = {name: len(lessons) for name, lessons in stages.items()}
        read = dict.fromkeys(stages, 0)
        if taught := stages["the teacher"]:
            batcher = Batcher(student.tokenizer, taught)
            read["the teacher"] = train_stage("the teacher", student.network, batcher, settings, run / "0")
        if gold := stages["gold labels"]:
            read["gold labels"] = learn_gold(student, gold, settings, run / "1")
        if not all(own.isfinite().all() for own in student.network.parameters()):
            raise InputError("training diverged; lower the learning rate")
        if processes.process_index == 0:
            history = {"settings": asdict(settings), "rows": rows, "rows_read": read}
            replace_student(target, student.write, student.description | history)
            clear_workshop(target)


def _centre(student: Student, lessons: list[Lesson]) -> None:
    sample = lessons[:: -(-len(lessons) // _CENTRED_ON)]
    student.network.centre_on(Batcher(student.tokenizer, sample).tensors(range(len(sample)))["tokens"])


def _known_task(labels: Labels | None, earlier: Student | None) -> tuple[Task, tuple[str, ...]] | None:
    own = earlier and (earlier.kind, earlier.classes)
    taught = labels and (labels.provenance.task, labels.provenance.classes)
    if own and taught and own != taught:
        raise InputError("the student to start from has another task, or other classes, than the labels")
    return own or taught or None


def _encoder(settings: StudentSettings, labels: Labels | None) -> str:
    """By default, the teacher's strongest."""
    made = labels.provenance.settings if labels else {}
    return portable_name(settings.encoder or str(made.get("text_encoder") or made.get("encoder") or DEFAULT_ENCODER))


def _taught(labels: Labels, settings: StudentSettings) -> list[Lesson]:
    lessons = teacher_lessons(labels, settings.temperature, settings.confident)
    if not settings.extra:
        return lessons
    if labels.provenance.task != "choice":
        raise InputError(f"extra questions are multiple choice, so they do not serve the task {labels.provenance.task}")
    from pyreason.distill.kb_questions import kb_questions, teachers_theory

    texts = (text for lesson in lessons for text in (lesson.given, *lesson.compared))
    extra = kb_questions(teachers_theory(labels.provenance, settings.kb), texts, settings.extra, settings.seed)
    return lessons + gold_lessons(extra, "choice", ())
