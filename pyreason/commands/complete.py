"""`pyreason complete`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.commands.evaluate import model_option, warn_if_nothing_derives
from pyreason.commands.options import reasoner_options, timeout_option
from pyreason.commands.output import export_options
from pyreason.errors import OverBudget
from pyreason.explain.formats import render

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@click.command()
@click.argument("goal")
@reasoner_options
@model_option
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, metavar="N", help="The N best answers.")
@click.option("--proofs", type=click.IntRange(0), default=1, metavar="K", help="The K best proofs of each answer.")
@timeout_option
@export_options
def complete(
    goal: str,
    reasoner: "Reasoner",
    model: Path | None,
    limit: int,
    proofs: int,
    timeout: float | None,
    output_format: str,
    output: Path | None,
) -> None:
    """Rank the answers to GOAL, such as "is_a(dog, X)", that the knowledge base lacks, each with a proof."""
    warn_if_nothing_derives(reasoner, model)
    answers = reasoner.complete(goal, model=model, limit=limit, proofs=proofs, timeout=timeout)
    if output is None:
        sys.stdout.writelines(render(answers, output_format))
    else:
        answers.save(output, output_format)
    if answers.cut_short:
        raise OverBudget(f"{answers.cut_short}, so answers may be missing; --timeout sets the time budget")
