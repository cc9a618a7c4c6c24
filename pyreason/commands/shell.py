"""`pyreason shell`."""

from typing import TYPE_CHECKING

import click

from pyreason.commands.options import reasoner_options, soft_option

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@click.command()
@reasoner_options
@soft_option
def shell(reasoner: "Reasoner", soft: bool) -> None:
    """Ask at a prompt, with the KB and the encoder kept loaded. Edited rule files are read again."""
    from pyreason.workbench.shell.prompt import run

    run(reasoner, soft)
