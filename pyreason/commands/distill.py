"""`pyreason distill`."""

from pathlib import Path
from typing import Any, get_args

import click

from pyreason.commands.learn import seed_option
from pyreason.distill.settings import Architecture, StudentSettings


@click.command(context_settings={"show_default": True})
@click.argument("labels", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The folder to write.")
@click.option("--labelled", type=click.Path(exists=True, path_type=Path), help="Rows with gold labels.")
@click.option("--start", type=click.Path(path_type=Path), help="A student to go on from.")
@click.option(
    "--architecture",
    type=click.Choice(get_args(Architecture), case_sensitive=False),
    default=StudentSettings.architecture,
)
@click.option("--encoder", help="A Hugging Face encoder, by name or folder.  [default: the teacher's]")
@click.option("--layers", default=StudentSettings.layers, help="How many of its top layers are trained.")
@click.option("--temperature", default=StudentSettings.temperature, help="Multiplies that of the labels.")
@click.option("--confident", default=StudentSettings.confident, help="The share of rows to keep, surest first.")
@click.option("--extra", default=StudentSettings.extra, help="How many questions to make from facts and proofs.")
@click.option("--kb", multiple=True, metavar="DIR", help="The knowledge base to draw on.  [default: the teacher's]")
@click.option("--epochs", type=int, help="[default: 2, or 1 for 2,000 questions or more]")
@click.option("--tokens", type=int, help="The most tokens that a stage reads.  [default: by the encoder's size]")
@click.option("--learning-rate", default=StudentSettings.learning_rate, help="New layers take ten times this.")
@click.option("--checkpoint-steps", default=StudentSettings.checkpoint_steps)
@seed_option
def distill(labels: Path | None, output: Path, labelled: Path | None, start: Path | None, **options: Any) -> None:
    """Train a student on the soft labels that `label` wrote. Run it again to resume."""
    settings = StudentSettings(**options)
    from pyreason.distill.training import train_student

    train_student(labels, output, settings, labelled=labelled or (), start=start)
    click.echo(f"The student is in {output}.", err=True)
