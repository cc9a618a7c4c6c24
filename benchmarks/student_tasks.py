"""What the benchmarks of students share. Labels and students are made once, and kept in the work folder."""

import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from inputs import atomic_kb, conceptnet_kb

from pyreason import Reasoner, Student, StudentSettings, Workers, train_student
from pyreason.evaluation.question_answering import credit_of
from pyreason.matching.settings import DEFAULT_ENCODER
from pyreason.tasks.question_files import read_questions

SMALL = DEFAULT_ENCODER


class Task(NamedTuple):
    """`rows` of the train file and `tested` of the dev file are drawn at random."""

    name: str
    kb: Callable
    train: str
    rows: int
    dev: str
    tested: int


_HELLASWAG_TRAIN = "hellaswag/hellaswag_train_olmes.jsonl.gz"
_CAPTIONS = 14_740
"""HellaSwag's train file starts with this many from ActivityNet."""

OPENBOOK = Task("OpenBookQA", conceptnet_kb, "openbookqa/train.jsonl.gz", 4957, "openbookqa/dev.jsonl", 500)
HELLASWAG = Task("HellaSwag", conceptnet_kb, _HELLASWAG_TRAIN, 8000, "hellaswag/hellaswag_val.jsonl.gz", 10_042)
SOME_HELLASWAG = HELLASWAG._replace(tested=1000)
SWAG = Task("SWAG", conceptnet_kb, _HELLASWAG_TRAIN, 2000, "swag/val_first500.jsonl", 500)
SOCIAL = Task("SocialIQA", atomic_kb, "socialiqa/train.jsonl.gz", 33_410, "socialiqa/dev.jsonl", 1954)


@cache
def _questions(path):
    return read_questions(path)


def _drawn(questions, count):
    shuffled = list(questions)
    random.Random(0).shuffle(shuffled)
    return shuffled[:count]


def train_rows(task, arguments):
    questions = _questions(arguments.data / "tasks" / task.train)
    return _drawn(questions[:_CAPTIONS] if task is SWAG else questions, task.rows)


def dev_rows(task, arguments):
    return _drawn(_questions(arguments.data / "tasks" / task.dev), task.tested)


def timed(work, *inputs, **options):
    """The result, and the seconds of CPU."""
    start = time.process_time()
    return work(*inputs, **options), time.process_time() - start


def labels_of(task, arguments):
    output = arguments.work / f"{task.name}.labels.jsonl"
    label = Reasoner(kb=task.kb(arguments)).label
    done, seconds = timed(label, train_rows(task, arguments), output, workers=Workers(1))
    if task.rows > done.resumed:
        print(f"({task.name}: {task.rows - done.resumed:,} rows labelled in {seconds:.0f} s of CPU)", flush=True)
    return output


def student_of(task, arguments, **settings):
    """The folder of the student that no gold label has reached."""
    changed = {name: own for name, own in settings.items() if own != getattr(StudentSettings, name)}
    name = " ".join([task.name, *(f"{name}={str(own).rpartition('/')[2]}" for name, own in changed.items())])
    folder = arguments.work / f"{name}.student"
    if not folder.exists():
        _, seconds = timed(train_student, labels_of(task, arguments), folder, StudentSettings(**settings))
        print(f"({name}: distilled in {seconds:.0f} s of CPU)", flush=True)
    return folder


def with_gold(task, arguments, count, start, encoder, seed=0):
    """The student that goes on with gold rows from the folder `start`, or else from the untrained `encoder`."""
    if not count:
        return Student.load(start) if start else Student.untrained("encoder", encoder, "choice")
    gold = random.Random(seed).sample(train_rows(task, arguments), count)
    folder = arguments.work / f"{task.name}.with-gold"
    return train_student(
        None, folder, StudentSettings(encoder=None if start else encoder, seed=seed), labelled=gold, start=start
    )


def percent_right(student, questions):
    """As they are, and with no context. Both in one call, in which the choices are encoded once."""
    asked = [*questions, *(replace(own, context="") for own in questions)]
    credit = credit_of(student.ranks(asked), [own.label for own in asked])
    return 100 * credit.reshape(2, -1).mean(axis=1)
