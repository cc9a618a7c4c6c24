"""`pyreason why-not`."""

from typing import TYPE_CHECKING

import click

from pyreason.commands.options import memory_option, reasoner_options, soft_option, timeout_option
from pyreason.commands.reporting import finish, format_option

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@click.command("why-not")
@click.argument("goal")
@reasoner_options
@soft_option
@timeout_option
@memory_option
@format_option
def why_not(
    goal: str, reasoner: "Reasoner", soft: bool, timeout: float | None, memory: float | None, output_format: str
) -> None:
    """Say why GOAL has no proof, and the fewest facts that would give it one.

    With neither -r nor --kb, it asks the starter KB under the stock rules.
    """
    finish(reasoner.why_not(goal, soft=soft, timeout=timeout, memory=memory), output_format)
