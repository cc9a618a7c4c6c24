"""`label`, `distill` and `predict` from a cold process, on some SocialIQA questions and on ten times as many."""

import json
import os

from inputs import atomic_kb
from measuring import PYREASON, parse_arguments, run_command
from student_tasks import SOCIAL, train_rows

from pyreason.distill.label_file import item_record

COUNTS = 400, 4000


def commands(arguments, count):
    questions, labels, student = (arguments.work / f"labelling-{count}{end}" for end in (".jsonl", ".out.jsonl", ""))
    rows = train_rows(SOCIAL, arguments)[:count]
    questions.write_text("".join(json.dumps(item_record(row)) + "\n" for row in rows))
    label = "label", questions, "--kb", atomic_kb(arguments), "-o", labels, "--overwrite", "--workers"
    return {
        "label, 1 worker": (*label, 1),
        f"label, {os.cpu_count()} workers": (*label, os.cpu_count()),
        "distill, one epoch": ("distill", labels, "-o", student, "--epochs", 1),
        "predict": ("predict", questions, "--student", student),
    }


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    # What is built on first use is built before the clock starts.
    run_command(PYREASON, *next(iter(commands(arguments, 10).values())))
    for count in COUNTS:
        for name, words in commands(arguments, count).items():
            run = run_command(PYREASON, *words)
            print(f"{name}, {count:,} rows: {run.seconds:.1f} s, {run.peak_megabytes:,.0f} MB", flush=True)
