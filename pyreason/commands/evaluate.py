"""`pyreason eval`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.commands.cluster import workers_options
from pyreason.commands.evaluate_qa import qa
from pyreason.commands.evaluate_tasks import classify, similarity
from pyreason.commands.options import reasoner_options
from pyreason.commands.reporting import format_option, show_figures

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

labels_option = click.option("--labels", type=FILE, help="A table of nodes and their words, where nodes are ids.")
model_option = click.option("--model", type=click.Path(path_type=Path), help="A folder that train wrote.")
columns_option = click.option("--columns", metavar="A,B,C", help="The columns of the tables of facts, as in kb import.")


def warn_if_nothing_derives(reasoner: "Reasoner", model: Path | None) -> None:
    if model is None and not reasoner.program.clauses:
        click.echo("Without rules (-r) or a model (--model), no missing fact is derived.", err=True)


@click.group("eval", commands=[classify, qa, similarity])
def evaluate() -> None:
    """Measure accuracy on a benchmark, beside controls."""


@evaluate.command()
@click.argument("test", type=FILE)
@reasoner_options
@model_option
@click.option("--beam-only", is_flag=True, help="Rank by the model's beam alone: the best path's weakest step.")
@click.option("--known", multiple=True, type=FILE, help="More true facts, to filter out of rankings. Repeatable.")
@columns_option
@labels_option
@workers_options
@format_option
def completion(
    test: Path,
    reasoner: "Reasoner",
    model: Path | None,
    beam_only: bool,
    known: tuple[Path, ...],
    columns: str | None,
    labels: Path | None,
    workers: "Workers",
    output_format: str,
) -> None:
    """Rank the head and the tail of each fact in TEST among all nodes, and report MRR and Hits@k."""
    warn_if_nothing_derives(reasoner, model)
    report = reasoner.evaluate(
        test, model=model, known=known, columns=columns, labels=labels, beam_only=beam_only, workers=workers
    )
    show_figures(report, output_format)
    for warning in report.warnings if output_format == "json" else ():
        click.echo(warning, err=True)
