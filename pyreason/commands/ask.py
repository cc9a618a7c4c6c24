"""`pyreason ask`."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.commands.options import (
    evidence_option,
    memory_option,
    reasoner_options,
    score_option,
    soft_option,
    timeout_option,
)
from pyreason.commands.output import export_options
from pyreason.errors import OverBudget
from pyreason.explain.formats import FORMATS, render

if TYPE_CHECKING:
    from pyreason.engine.grounding import Scoring
    from pyreason.reasoner import Reasoner

_ANSWERS_SHOWN = 10


@click.command()
@click.argument("goal", required=False)
@reasoner_options
@soft_option
@score_option
@click.option("--proofs", type=click.IntRange(0), default=1, metavar="K", help="The K best proofs of each answer.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="The N best answers.  [default: 10 in text, or all]")
@click.option("--count", is_flag=True, help="Print only how many answers there are.")
@evidence_option
@click.option("--influence", is_flag=True, help="Rank facts, rules and matches by how far each moves the probability.")
@timeout_option
@memory_option
@partial(export_options, formats=[*FORMATS, "problog"])
def ask(
    goal: str | None,
    reasoner: "Reasoner",
    soft: bool,
    score: "Scoring",
    proofs: int,
    limit: int | None,
    count: bool,
    evidence: tuple[str, ...],
    influence: bool,
    timeout: float | None,
    memory: float | None,
    output_format: str,
    output: Path | None,
) -> None:
    """Answer GOAL, or the rule files' query/1 clauses, with scores and proofs.

    With neither -r nor --kb, it asks the starter KB under the stock rules.
    """
    if goal and goal.endswith(".pl") and Path(goal).is_file():
        raise click.UsageError(f"GOAL is a question; to answer the queries in a file, give it with -r {goal}")
    if output_format == "problog":
        _write([reasoner.ground_program(goal, soft=soft, evidence=evidence, timeout=timeout, memory=memory)], output)
        return
    answers = reasoner.ask(
        goal,
        score=score,
        proofs=proofs,
        limit=_ANSWERS_SHOWN if limit is None and output_format in ("text", "english") and output is None else limit,
        soft=soft,
        evidence=evidence,
        influence=influence,
        timeout=timeout,
        memory=memory,
    )
    if count and output_format == "json":
        _write([f'{{"complete": {str(answers.complete).lower()}, "count": {answers.total}}}\n'], output)
    else:
        _write([f"{answers.total}\n"] if count else render(answers, output_format), output)
    if answers.cut_short:
        raise OverBudget(f"{answers.cut_short}, so answers may be missing; --timeout and --memory set the budgets")
    if goal and not answers.total and not count and output_format in ("text", "english"):
        click.echo("`pyreason why-not` with the same goal, rules and knowledge base says why.", err=True)


def _write(pieces: Iterable[str], output: Path | None) -> None:
    if output is None:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
        return
    from pyreason.kb.replacing import replacing

    with replacing(output) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
