"""`pyreason label`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.choose import choice_options
from pyreason.commands.cluster import workers_options
from pyreason.commands.options import reasoner_options

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The label file.")
@click.option("--temperature", default=1.0, show_default=True, help="The T of softmax(-E / T).")
@click.option("--interpretations", is_flag=True, help="Write each choice's proof too.")
@click.option("--overwrite", is_flag=True, help="Start a label file afresh.")
@reasoner_options
@choice_options
@workers_options
def label(
    file: Path,
    output: Path,
    temperature: float,
    interpretations: bool,
    overwrite: bool,
    reasoner: "Reasoner",
    settings: ChoiceSettings,
    workers: "Workers",
) -> None:
    """Write the reasoner's energies and soft labels for the rows of FILE. Run it again to resume."""
    from pyreason.distill.labelling import label
    from pyreason.evaluation.question_files import read_questions

    done = label(reasoner, read_questions(file), output, settings, temperature, interpretations, workers, overwrite)
    click.echo(f"{output} has {done.rows:,} rows, of which {done.rows - done.resumed:,} are new.", err=True)
