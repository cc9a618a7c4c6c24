"""`pyreason eval classify` and `pyreason eval similarity`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.abduction.hypotheses import ClassSource
from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.classify import class_options
from pyreason.commands.cluster import workers_options
from pyreason.commands.deciding import linking_options
from pyreason.commands.evaluate_qa import student_option
from pyreason.commands.options import reasoner_options
from pyreason.commands.reporting import format_option, show_figures

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

_file_argument = click.argument("file", type=click.Path(exists=True, path_type=Path))


@click.command()
@_file_argument
@student_option
@reasoner_options
@class_options
@linking_options
@workers_options
@format_option
def classify(
    file: Path,
    student: Path | None,
    reasoner: "Reasoner",
    classes: ClassSource | None,
    settings: ChoiceSettings,
    workers: "Workers",
    output_format: str,
) -> None:
    """Classify the texts in FILE, and report the accuracy beside its controls."""
    from pyreason.evaluation.classification import evaluate_classes

    report = evaluate_classes(reasoner, file, classes, settings=settings, student=student, workers=workers)
    show_figures(report, output_format)


@click.command()
@_file_argument
@student_option
@reasoner_options
@linking_options
@workers_options
@format_option
def similarity(
    file: Path,
    student: Path | None,
    reasoner: "Reasoner",
    settings: ChoiceSettings,
    workers: "Workers",
    output_format: str,
) -> None:
    """Score the pairs in FILE, and report the correlation with its scores beside controls."""
    from pyreason.evaluation.similarity import evaluate_similarity

    report = evaluate_similarity(reasoner, file, settings=settings, student=student, workers=workers)
    show_figures(report, output_format)
