"""Where a command's result goes."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyreason.commands.options import Command
from pyreason.explain.formats import FORMATS, format_of
from pyreason.kb.replacing import refuse_overwriting

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


def writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    from pyreason.kb.store import output_path

    if path is not None and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    return None if path is None else output_path(path)


output_option = click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), callback=writable, help="Write to a file."
)


def export_options(command: Command, formats: Iterable[str] = FORMATS) -> Command:
    """Add --format and -o, below `reasoner_options`. Both are checked before the work starts."""

    @click.option(
        "--format",
        "output_format",
        type=click.Choice(formats, case_sensitive=False),
        help="[default: text, or by the extension of -o]",
    )
    @output_option
    @functools.wraps(command)
    def checked(*, reasoner: "Reasoner", output_format: str | None, output: Path | None, **others: Any) -> None:
        output_format = output_format or ("text" if output is None else format_of(output))
        if output_format is None:
            raise click.UsageError(f"the extension of {output} names no format; give --format")
        refuse_overwriting(output, reasoner.program.files)
        command(reasoner=reasoner, output_format=output_format, output=output, **others)

    return checked
