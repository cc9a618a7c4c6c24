"""`pyreason eval qa`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.choose import choice_options
from pyreason.commands.cluster import workers_options
from pyreason.commands.options import deferred_reasoner_options, refuse_options_but
from pyreason.commands.reporting import format_option, show_figures

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

student_option = click.option("--student", type=click.Path(path_type=Path), help="A folder that distill wrote.")


@click.command()
@click.argument("file", type=_FILE)
@click.option("--labels", type=_FILE, help="A label a line.  [default: those in FILE, or a file beside it]")
@student_option
@deferred_reasoner_options
@choice_options
@workers_options
@format_option
def qa(
    file: Path,
    labels: Path | None,
    student: Path | None,
    open_reasoner: Callable[[], "Reasoner"],
    settings: ChoiceSettings,
    workers: "Workers",
    output_format: str,
) -> None:
    """Answer the multiple-choice questions in FILE, and report the accuracy beside its controls."""
    from pyreason.evaluation.question_answering import evaluate_chooser, evaluate_student
    from pyreason.tasks.question_files import read_questions

    if student is None:
        report = evaluate_chooser(open_reasoner(), settings, read_questions(file, labels), workers)
    else:
        own = "file", "labels", "student", "output_format"
        refuse_options_but(own, "a student answers by itself, so {} does not go with --student")
        report = evaluate_student(student, read_questions(file, labels))
    show_figures(report, output_format)
