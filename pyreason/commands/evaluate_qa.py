"""`pyreason eval qa`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.choose import choice_options
from pyreason.commands.options import reasoner_options
from pyreason.commands.reporting import format_option

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--labels", type=_FILE, help="A label a line.  [default: those in FILE, or a file beside it]")
@reasoner_options
@choice_options
@format_option
def qa(file: Path, labels: Path | None, reasoner: "Reasoner", settings: ChoiceSettings, output_format: str) -> None:
    """Answer the multiple-choice questions in FILE, and report the accuracy beside its controls."""
    from pyreason.evaluation.question_answering import evaluate_questions
    from pyreason.evaluation.question_files import read_questions

    chooser = reasoner.chooser(settings)
    report = evaluate_questions(chooser, read_questions(file, labels), chooser.texts)
    click.echo(json.dumps(report.as_dict()) if output_format == "json" else report)
