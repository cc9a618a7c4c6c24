"""`pyreason eval qa`."""

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.choose import choice_options
from pyreason.commands.cluster import workers_options
from pyreason.commands.options import Command, reasoner_options
from pyreason.commands.reporting import format_option

if TYPE_CHECKING:
    from pyreason.evaluation.question_answering import QuestionReport
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

student_option = click.option("--student", type=click.Path(path_type=Path), help="A folder that distill wrote.")


def _or_student(command: Command) -> Command:
    """With --student, no reasoner is made."""

    @student_option
    @functools.wraps(command)
    def either(*, student: Path | None, file: Path, labels: Path | None, output_format: str, **others: Any) -> None:
        if student is None:
            command(file=file, labels=labels, output_format=output_format, **others)
            return
        context = click.get_current_context()
        for option in context.command.params:
            if option.name in others and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
                raise click.UsageError(f"a student answers by itself, so {option.opts[-1]} does not go with --student")
        from pyreason.evaluation.judged import student_for
        from pyreason.evaluation.question_answering import evaluate_questions
        from pyreason.tasks.question_files import read_questions

        questions = read_questions(file, labels)
        _show(evaluate_questions(student_for(student, "choice"), questions), output_format)

    return either


@click.command()
@click.argument("file", type=_FILE)
@click.option("--labels", type=_FILE, help="A label a line.  [default: those in FILE, or a file beside it]")
@_or_student
@reasoner_options
@choice_options
@workers_options
@format_option
def qa(
    file: Path,
    labels: Path | None,
    reasoner: "Reasoner",
    settings: ChoiceSettings,
    workers: "Workers",
    output_format: str,
) -> None:
    """Answer the multiple-choice questions in FILE, and report the accuracy beside its controls."""
    from pyreason.evaluation.question_answering import evaluate_chooser
    from pyreason.tasks.question_files import read_questions

    _show(evaluate_chooser(reasoner, settings, read_questions(file, labels), workers), output_format)


def _show(report: "QuestionReport", output_format: str) -> None:
    click.echo(json.dumps(report.as_dict()) if output_format == "json" else report)
