"""What the commands that decide by abduction share: the options of links, and how a decision is shown."""

import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyreason.abduction.settings import MAX_DEPTH, ChoiceSettings
from pyreason.commands.options import Command

if TYPE_CHECKING:
    from pyreason.abduction.decisions import Decision


def not_a_file(context: click.Context, argument: click.Parameter, text: str) -> str:
    """Other commands take a file in this place, and its name would be judged as a text."""
    if os.path.isfile(text) and Path(text).suffix:  # noqa: PTH113 (Path raises an error on a long text)
        raise click.BadParameter(f"{text} is a file, but this takes the text itself; `pyreason label` reads files")
    return text


def linking_options(command: Command) -> Command:
    """They reach the command as `settings`."""

    @click.option(
        "--depth", type=click.IntRange(0, MAX_DEPTH), default=1, help="The most cues in a link.  [default: 1]"
    )
    @click.option("--links/--no-links", default=True, help="Without links, the knowledge base does not count.")
    @click.option("--text-encoder", metavar="MODEL", help="The encoder that reads the texts.  [default: by the task]")
    @functools.wraps(command)
    def with_settings(*, depth: int, links: bool, text_encoder: str | None, **others: Any) -> None:
        command(settings=ChoiceSettings(depth=depth, links=links, text_encoder=text_encoder), **others)

    return with_settings


def show(decision: "Decision", verdict: str, output_format: str, output: Path | None) -> None:
    if output is not None:
        decision.answers.save(output, output_format)
    else:
        click.echo(decision.answers.export(output_format), nl=False)
    click.echo(verdict, err=output is not None or output_format not in ("text", "english"))
