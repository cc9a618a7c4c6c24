"""`pyreason train-generator`."""

from pathlib import Path

import click

from pyreason.abduction.settings import GeneratorSettings
from pyreason.commands.learn import seed_option
from pyreason.commands.options import kb_option


@click.command("train-generator")
@kb_option
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The folder to write.")
@click.option("--base", default=GeneratorSettings.base, show_default=True, help="The model to start from.")
@click.option("--facts", default=GeneratorSettings.facts, show_default=True, help="The most facts to train on.")
@click.option("--epochs", default=GeneratorSettings.epochs, show_default=True)
@seed_option
def train_generator(kb: tuple[str, ...], output: Path, base: str, facts: int, epochs: int, seed: int) -> None:
    """Fit a sequence-to-sequence model to a knowledge base, to propose facts to `choose --generator`."""
    if not kb:
        raise click.UsageError("name the knowledge base to train on with --kb")
    settings = GeneratorSettings(base, facts, epochs, seed)
    from pyreason.abduction import generator_training
    from pyreason.kb.opening import open_knowledge_bases

    click.echo(generator_training.train_generator(open_knowledge_bases(kb), output, settings))
