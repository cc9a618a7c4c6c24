"""The teacher and its student on STS-B, SST-2, IMDB, TREC-6 and RTE, beside controls. No gold label is learned from."""

import random
import tarfile
import time
from typing import NamedTuple

from inputs import conceptnet_kb
from measuring import parse_arguments

from pyreason import LabelSettings, Reasoner, StudentSettings, Workers, train_student
from pyreason.evaluation.classification import evaluate_classes
from pyreason.evaluation.example_files import ExampleFile
from pyreason.evaluation.similarity import evaluate_similarity

# One process, so that its CPU time is all of the work's.
ONE = Workers(1)


class Task(NamedTuple):
    name: str
    train: str
    test: str
    rows: int
    student: StudentSettings = StudentSettings()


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


def measure(task, reasoner, arguments):
    test, folder = located(arguments, task.test), arguments.work / f"{task.name}-student"
    evaluate = evaluate_similarity if task.name == "STS-B" else evaluate_classes
    print(timed(f"{task.name}, teacher", evaluate, reasoner, test, workers=ONE))
    timed(f"{task.name}, distilling", train_student, labels_for(task, reasoner, arguments), folder, task.student)
    print(timed(f"{task.name}, student", evaluate, reasoner, test, student=folder, workers=ONE))


def main():
    arguments = parse_arguments(__doc__)
    reasoner = Reasoner(kb=conceptnet_kb(arguments))
    for task in TASKS:
        measure(task, reasoner, arguments)


if __name__ == "__main__":
    main()
