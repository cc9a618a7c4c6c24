"""Accuracy on each multiple-choice task beside its controls, and the ablations on SWAG."""

import shutil
import time

from inputs import atomic_kb, conceptnet_kb
from measuring import PYREASON, parse_arguments, run_command

from pyreason import ChoiceSettings, Reasoner
from pyreason.abduction.settings import MAX_DEPTH
from pyreason.evaluation.question_answering import evaluate_questions
from pyreason.evaluation.question_files import read_questions

GENERATOR_FACTS = 640
HELD_OUT = 2000
"""The last rows of CommonsenseQA's train file, on which nothing was tuned."""


def book_kb(arguments):
    folder = arguments.work / "conceptnet-with-book"
    if not folder.exists():
        shutil.copytree(conceptnet_kb(arguments), folder)
    run_command(PYREASON, "kb", "import", arguments.data / "tasks/openbookqa/openbook.txt", "--kb", folder)
    return folder


def show(title, kb, questions, **settings):
    wall, cpu = time.perf_counter(), time.process_time()
    chooser = Reasoner(kb=kb).chooser(ChoiceSettings(**settings))
    report = evaluate_questions(chooser, questions)
    seconds = f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU"
    print(f"## {title} {settings or ''} ({seconds})\n{report}\n", flush=True)


def main():
    arguments = parse_arguments(__doc__)
    tasks, conceptnet = arguments.data / "tasks", conceptnet_kb(arguments)
    openbook, swag = (read_questions(tasks / name) for name in ("openbookqa/dev.jsonl", "swag/val_first500.jsonl"))
    commonsense = read_questions(tasks / "commonsenseqa/train_rand_split.jsonl.gz")[-HELD_OUT:]
    social = read_questions(tasks / "socialiqa/dev.jsonl")
    for settings in ({}, {"scoring": "paper"}):
        show("OpenBookQA", conceptnet, openbook, **settings)
        show("SWAG", conceptnet, swag, **settings)
        show("CommonsenseQA", conceptnet, commonsense, **settings)
        show("SocialIQA", atomic_kb(arguments), social, **settings)
    show("OpenBookQA with its book", book_kb(arguments), openbook)
    show("CommonsenseQA", conceptnet, commonsense, links=False)
    generator = arguments.work / "generator"
    run_command(PYREASON, "train-generator", "--kb", atomic_kb(arguments), "-o", generator, "--facts", GENERATOR_FACTS)
    show("SocialIQA", atomic_kb(arguments), social, generator=str(generator))
    show("HellaSwag", conceptnet, read_questions(tasks / "hellaswag/hellaswag_val.jsonl.gz"))
    for scoring in ("default", "paper"):
        for depth in range(MAX_DEPTH + 1):
            show("SWAG", conceptnet, swag, scoring=scoring, depth=depth)
        show("SWAG", conceptnet, swag, scoring=scoring, dependencies=False)
    show("SWAG", conceptnet, swag, links=False)


if __name__ == "__main__":
    main()
