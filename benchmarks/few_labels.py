"""Accuracy by the number of gold labels, with and without the teacher: the paper's Table 2, and its plot."""

import numpy as np
from matplotlib.figure import Figure
from measuring import parse_arguments
from student_tasks import OPENBOOK, SMALL, SOME_HELLASWAG, dev_rows, percent_right, student_of, with_gold

from pyreason import Student

COUNTS = (0, 100, 500, 1000)
SEEDS = {OPENBOOK: 3, SOME_HELLASWAG: 1}
ENCODERS = {OPENBOOK: None, SOME_HELLASWAG: SMALL}


def measure(task, arguments):
    """For each line of the plot, a row of percentages for each seed."""
    questions, lines = dev_rows(task, arguments), {}
    for seed in range(SEEDS[task]):
        taught = student_of(task, arguments, encoder=ENCODERS[task], seed=seed)
        encoder = Student.load(taught).encoder
        for name, start in (("with the teacher", taught), ("without the teacher", None)):
            found = [percent_right(with_gold(task, arguments, n, start, encoder, seed), questions) for n in COUNTS]
            print(f"{task.name}, seed {seed}, {name}: {np.round(found, 1).T.tolist()}", flush=True)
            lines.setdefault(name, []).append([own for own, _ in found])
            lines.setdefault(f"{name}, no context", []).append([own for _, own in found])
    print(f"## {task.name}, at {COUNTS} gold labels")
    for name, rows in lines.items():
        print(f"{name}: {np.mean(rows, axis=0).round(1)}", flush=True)
    return lines


def plot(tables, file):
    figure = Figure(figsize=(5 * len(tables), 3.6), layout="constrained")
    for axes, (task, lines) in zip(figure.subplots(1, len(tables), squeeze=False)[0], tables.items(), strict=True):
        for name, rows in lines.items():
            colour, is_control = "C1" if "without" in name else "C0", "context" in name
            axes.plot(COUNTS, np.mean(rows, axis=0), ":" if is_control else "o-", color=colour, label=name)
            if not is_control:
                axes.fill_between(COUNTS, np.min(rows, axis=0), np.max(rows, axis=0), color=colour, alpha=0.2, lw=0)
        axes.set(title=task.name, xlabel="gold labels", ylabel="accuracy on dev, %", xticks=COUNTS)
    figure.axes[0].legend()
    figure.savefig(file, metadata={"Date": None})
    print(f"The plot is in {file}")


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    plot({task: measure(task, arguments) for task in SEEDS}, arguments.work / "few-labels.svg")
