"""`pyreason why-not`."""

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
from pyreason.commands.reporting import finish, format_option

if TYPE_CHECKING:
    from pyreason.engine.grounding import Scoring
    from pyreason.reasoner import Reasoner


@click.command("why-not")
@click.argument("goal")
@reasoner_options
@soft_option
@score_option
@evidence_option
@timeout_option
@memory_option
@format_option
def why_not(
    goal: str,
    reasoner: "Reasoner",
    soft: bool,
    score: "Scoring",
    evidence: tuple[str, ...],
    timeout: float | None,
    memory: float | None,
    output_format: str,
) -> None:
    """Say why GOAL has no proof, and the fewest facts that would give it one.

    With neither -r nor --kb, it asks the starter KB under the stock rules.
    """
    found = reasoner.why_not(goal, score=score, soft=soft, evidence=evidence, timeout=timeout, memory=memory)
    finish(found, output_format)
