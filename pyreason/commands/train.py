"""`pyreason train`."""

from functools import partial
from pathlib import Path
from typing import get_args

import click

from pyreason.commands.evaluate import FILE, columns_option, labels_option
from pyreason.commands.learn import depth_option, seed_option
from pyreason.commands.match import match_options
from pyreason.commands.options import kb_option
from pyreason.learning.settings import Predictor, TrainingSettings
from pyreason.matching.settings import MatchSettings


@click.command()
@kb_option
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The model's folder.")
@click.option("--valid", type=FILE, help="Facts to stop early on.  [default: a part of the knowledge base]")
@columns_option
@labels_option
@click.option(
    "--predictor",
    type=click.Choice(get_args(Predictor), case_sensitive=False),
    default=TrainingSettings.predictor,
    show_default=True,
    help="What picks the beam's next relation.",
)
@depth_option
@click.option("--weak/--exact", default=True, show_default=True, help="How the beam joins its steps.")
@click.option("--epochs", default=TrainingSettings.epochs, show_default=True, help="The most passes over the facts.")
@click.option(
    "--seconds", type=float, default=TrainingSettings.seconds, show_default=True, help="The budget of rule mining."
)
@click.option(
    "--members", default=TrainingSettings.members, show_default=True, help="How many sets of vectors to average."
)
@click.option(
    "--reader",
    metavar="NAME",
    default=TrainingSettings.reader,
    show_default=True,
    help="A second encoder for the nodes' texts: a transformer's name or folder, or none.",
)
@seed_option
@match_options
def train(
    kb: tuple[str, ...],
    output: Path,
    valid: Path | None,
    columns: str | None,
    labels: Path | None,
    predictor: Predictor,
    depth: int,
    weak: bool,
    epochs: int,
    seconds: float,
    members: int,
    reader: str,
    seed: int,
    match_settings: MatchSettings,
) -> None:
    """Mine rules and train a model that completes a knowledge base. Run it again to resume."""
    if not kb:
        raise click.UsageError("name the knowledge base to train on with --kb")
    from pyreason.reasoner import Reasoner

    second = None if reader.lower() == "none" else reader
    settings = TrainingSettings(predictor, depth, weak, epochs, seconds, seed, members, second)
    reasoner, report = Reasoner(kb=kb, matching=match_settings), partial(click.echo, err=True)
    reasoner.train(output, settings, valid=valid, columns=columns, labels=labels, report=report)
    report(f"model written to {output}")
