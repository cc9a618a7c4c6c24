"""`pyreason label`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.abduction.hypotheses import ClassSource
from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.choose import choice_options
from pyreason.commands.classify import class_options
from pyreason.commands.cluster import workers_options
from pyreason.commands.options import reasoner_options
from pyreason.commands.output import writable
from pyreason.kb.replacing import refuse_overwriting

if TYPE_CHECKING:
    from pyreason.distill.label_file import Task
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".gz", ".bz2", ".xz", ".zip")


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    callback=writable,
    help="The label file.",
)
@click.option(
    "--task",
    type=click.Choice(["choice", "classification", "similarity"], case_sensitive=False),
    help="[default: by the classes, or by FILE]",
)
@click.option("--temperature", default=1.0, show_default=True, help="The T of softmax(-E / T).")
@click.option("--interpretations", is_flag=True, help="Write the proof of each choice or class too.")
@click.option("--overwrite", is_flag=True, help="Start a label file afresh.")
@reasoner_options
@class_options
@choice_options
@workers_options
def label(
    file: Path,
    output: Path,
    task: "Task | None",
    temperature: float,
    interpretations: bool,
    overwrite: bool,
    reasoner: "Reasoner",
    classes: ClassSource | None,
    settings: ChoiceSettings,
    workers: "Workers",
) -> None:
    """Write the reasoner's energies and soft labels for the rows of FILE. Run it again to resume."""
    refuse_overwriting(output, [file])
    if output.suffix.lower() in _OTHER_FORMATS and not output.exists():
        raise click.UsageError(f"labels are plain JSON lines, so {output.suffix} would mislead; end the name in .jsonl")
    from pyreason.distill.teachers import LabelSettings

    own = LabelSettings(task, classes, settings, temperature, interpretations)
    click.echo(reasoner.label(file, output, own, workers=workers, overwrite=overwrite), err=True)
