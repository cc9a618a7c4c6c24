"""Accuracy on each multiple-choice task beside its controls, with the papers' scoring and the ablations."""

import random
import time

import numpy as np
from inputs import atomic_kb, book_kb, conceptnet_kb
from measuring import PYREASON, parse_arguments, run_command

from pyreason import ChoiceSettings, Reasoner
from pyreason.abduction.encoders import Encoders
from pyreason.abduction.settings import MAX_DEPTH
from pyreason.evaluation.question_answering import credit_of, evaluate_questions
from pyreason.tasks.question_files import read_questions

HELD_OUT = 2000
"""The last rows of CommonsenseQA's train file, on which nothing was tuned."""
HELLASWAG_SAMPLE = 1000
NO_LINKS, NO_DEPENDENCIES, PAPER = {"links": False}, {"dependencies": False}, {"scoring": "paper"}


def generator(arguments):
    folder = arguments.work / "generator"
    if not folder.exists():
        print(run_command(PYREASON, "train-generator", "--kb", atomic_kb(arguments), "-o", folder).stdout)
    return str(folder)


def show(title, ranks, questions):
    accuracy = credit_of(ranks, [question.label for question in questions]).mean()
    print(f"{accuracy:6.1%}  {title}", flush=True)


def show_default(title, reasoner, questions):
    start, chooser = time.process_time(), reasoner.chooser()
    report = evaluate_questions(chooser, questions)
    print(f"\n## {title} ({time.process_time() - start:.0f} s of CPU)\n{report}", flush=True)
    return chooser, report


def show_variants(reasoner, default, questions, variants):
    """They share the vectors of the texts wherever they share the encoders."""
    for settings in variants:
        chooser = reasoner.chooser(ChoiceSettings(**settings))
        if chooser.texts.encoder.name == default.texts.encoder.name:
            texts = default.texts if settings.get("scoring") else default.encoders.texts
            chooser.encoders = Encoders(default.texts, texts)
        show(settings, chooser.ranks(questions), questions)
        if settings == PAPER:
            show(f"{chooser.texts.encoder.name} alone", [-own for own in chooser.cosines(questions)], questions)


def show_task(title, reasoner, questions, *variants):
    show_variants(reasoner, show_default(title, reasoner, questions)[0], questions, variants)


def show_hellaswag(reasoner, questions):
    """On a sample, also the larger encoder alone on all questions, though the method spares it the passages."""
    chooser, report = show_default("HellaSwag", reasoner, questions)
    rows = random.Random(0).sample(range(len(questions)), HELLASWAG_SAMPLE)
    sample, larger = [questions[row] for row in rows], chooser.encoders.texts
    print(f"On {len(sample):,} of them:\n{np.mean(report.credit[rows]):6.1%}  the default")
    show_variants(reasoner, chooser, sample, [PAPER])
    show(f"{larger.encoder.name} alone", [-own for own in Encoders(larger, larger).similarities(sample)], sample)


def main():
    arguments = parse_arguments(__doc__)
    conceptnet, atomic = Reasoner(kb=conceptnet_kb(arguments)), Reasoner(kb=atomic_kb(arguments))

    def read(name):
        return read_questions(arguments.data / "tasks" / name)

    show_task("OpenBookQA", conceptnet, read("openbookqa/dev.jsonl"), PAPER, NO_LINKS)
    show_task("OpenBookQA with its book", Reasoner(kb=book_kb(arguments)), read("openbookqa/dev.jsonl"))
    commonsense = read("commonsenseqa/train_rand_split.jsonl.gz")[-HELD_OUT:]
    show_task("CommonsenseQA", conceptnet, commonsense, PAPER, {"depth": 0}, NO_LINKS)
    ablations = [*({"depth": depth} for depth in range(MAX_DEPTH + 1) if depth != 1), NO_DEPENDENCIES]
    swag = [*ablations, NO_LINKS, PAPER, *(PAPER | own for own in ablations)]
    show_task("SWAG", conceptnet, read("swag/val_first500.jsonl"), *swag)
    social = [PAPER, {"depth": 0}, NO_DEPENDENCIES, NO_LINKS, {"generator": generator(arguments)}]
    show_task("SocialIQA", atomic, read("socialiqa/dev.jsonl"), *social)
    show_hellaswag(conceptnet, read("hellaswag/hellaswag_val.jsonl.gz"))


if __name__ == "__main__":
    main()
