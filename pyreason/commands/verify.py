"""`pyreason verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.commands.options import memory_option, reasoner_options, timeout_option
from pyreason.commands.reporting import finish, format_option

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


@click.command()
@click.argument("file", metavar="PROOF.json", type=click.Path(path_type=Path))
@reasoner_options
@timeout_option
@memory_option
@format_option
def verify(file: Path, reasoner: "Reasoner", timeout: float | None, memory: float | None, output_format: str) -> None:
    """Check the proofs and scores that `ask` wrote as JSON, step by step. Exits 1 on a fault.

    Give the same -r and --kb as to `ask`. How the question was asked is read from the file.
    """
    result = reasoner.verify(file, timeout=timeout, memory=memory)
    finish(result, output_format, bool(result.faults))
