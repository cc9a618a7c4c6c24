"""How commands print a report."""

import json
from typing import Any, Protocol

import click

from pyreason.errors import OverBudget

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)


class Report(Protocol):
    @property
    def cut_short(self) -> str | None: ...

    def record(self) -> dict[str, Any]: ...


class Figures(Protocol):
    def as_dict(self) -> dict[str, Any]: ...


def show_figures(report: Figures, output_format: str) -> None:
    click.echo(json.dumps(report.as_dict()) if output_format == "json" else report)


def finish(report: Report, output_format: str, has_faults: bool = False) -> None:
    """A fault that was found outweighs a budget that ran out."""
    click.echo(json.dumps(report.record()) if output_format == "json" else str(report))
    if has_faults:
        raise click.exceptions.Exit(1)
    if report.cut_short:
        raise OverBudget(f"{report.cut_short}, so the report is incomplete; --timeout and --memory set the budgets")
