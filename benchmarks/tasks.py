"""The teacher and its student on STS-B, SST-2, IMDB, TREC-6 and RTE, beside controls. No gold label is learned from."""

import json
import random
import tarfile
import time
from typing import NamedTuple

from inputs import conceptnet_kb
from measuring import parse_arguments

from pyreason import LabelSettings, Reasoner, Workers, train_student
from pyreason.evaluation.classification import evaluate_classes
from pyreason.evaluation.similarity import evaluate_similarity
from pyreason.tasks.example_files import ExampleFile, read_examples

# One process, so that its CPU time is all of the work's.
ONE = Workers(1)
TESTED_REVIEWS, TIMED_ROWS = 2000, 128


class Task(NamedTuple):
    name: str
    train: str
    test: str
    rows: int


TASKS = (
    Task("STS-B", "stsb/sts-train.csv", "stsb/sts-dev.csv", 4000),
    Task("SST-2", "sst2/train.tsv.gz", "sst2/dev.tsv", 8000),
    Task("IMDB", "aclImdb/train", "aclImdb/test", 2000),
    Task("TREC-6", "trec/train_5500.label", "trec/TREC_10.label", 4500),
    Task("RTE", "rte/train.tsv", "rte/dev.tsv", 2490),
)


def located(arguments, name):
    if not name.startswith("aclImdb"):
        return arguments.data / "tasks" / name
    if not (arguments.work / "aclImdb").exists():
        with tarfile.open(next((arguments.data / "tasks/imdb").glob("*.tar.gz"))) as archive:
            archive.extractall(arguments.work / "unpacking", filter="data")
        (arguments.work / "unpacking/aclImdb").rename(arguments.work / "aclImdb")
    return arguments.work / name


def timed(title, work, *inputs, **options):
    start = time.process_time()
    result = work(*inputs, **options)
    print(f"## {title} ({time.process_time() - start:.0f} s of CPU)", flush=True)
    return result


def labels_for(task, reasoner, arguments):
    train, output = ExampleFile(located(arguments, task.train)), arguments.work / f"{task.name}.jsonl"
    rows = random.Random(0).sample(train.examples, task.rows)
    settings = LabelSettings(classes=train.stock) if train.stock else LabelSettings("similarity")
    print(timed(f"{task.name}, labelling", reasoner.label, rows, output, settings, workers=ONE, overwrite=True))
    return output


def tested_file(task, arguments):
    if task.name != "IMDB":
        return located(arguments, task.test)
    rows = random.Random(0).sample(read_examples(located(arguments, task.test)), TESTED_REVIEWS)
    path = arguments.work / "imdb-test.jsonl"
    path.write_text("".join(json.dumps({"text": row.text, "label": row.label}) + "\n" for row in rows))
    return path


def rows_a_second(answer, examples):
    """Once loaded, on rows that it has not seen."""
    rows = random.Random(0).sample(examples, 2 * TIMED_ROWS)
    list(answer(rows[TIMED_ROWS : TIMED_ROWS + 16]))
    start = time.process_time()
    list(answer(rows[:TIMED_ROWS]))
    return TIMED_ROWS / (time.process_time() - start)


def evaluate(reasoner, test, **options):
    by_task = evaluate_classes if ExampleFile(test).stock else evaluate_similarity
    return by_task(reasoner, test, workers=ONE, **options)


def measure_student(task, reasoner, test, labels):
    table, folder = ExampleFile(test), labels.with_name(f"{task.name}-student")
    student = timed(f"{task.name}, distilling", train_student, labels, folder)
    print(timed(f"{task.name}, student", evaluate, reasoner, test, student=folder))
    teacher = reasoner.classifier(table.stock) if table.stock else reasoner.comparer()
    speeds = (rows_a_second(answer, table.examples) for answer in (teacher.decide, student.predict))
    print("Rows a CPU second: teacher {:.0f}, student {:.0f}\n".format(*speeds), flush=True)


def main():
    arguments = parse_arguments(__doc__)
    reasoner = Reasoner(kb=conceptnet_kb(arguments))
    for task in TASKS:
        test = tested_file(task, arguments)
        print(timed(f"{task.name}, teacher", evaluate, reasoner, test))
        measure_student(task, reasoner, test, labels_for(task, reasoner, arguments))


if __name__ == "__main__":
    main()
