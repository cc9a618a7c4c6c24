"""The options of commands that spread their work over processes."""

import functools
from typing import Any

import click

from pyreason.commands.options import Command


def workers_options(command: Command) -> Command:
    """Add --workers and --scheduler, which reach the command as `workers`."""

    @click.option("--workers", "count", type=int, metavar="N", help="How many processes.  [default: one a core]")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster that has this scheduler.")
    @functools.wraps(command)
    def with_workers(*, count: int | None, scheduler: str | None, **others: Any) -> None:
        from pyreason.workers import Workers

        command(workers=Workers(count, scheduler), **others)

    return with_workers
