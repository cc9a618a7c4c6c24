"""`pyreason choose`, and the options that it shares with `eval qa`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyreason.abduction.parsing import import_spacy_without_torch
from pyreason.abduction.settings import MAX_DEPTH, ChoiceScoring, ChoiceSettings, Method
from pyreason.commands.deciding import not_a_file, show
from pyreason.commands.options import Command, reasoner_options
from pyreason.commands.output import export_options

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


def choice_options(command: Command) -> Command:
    """They reach the command as `settings`."""

    @click.option(
        "--method",
        type=click.Choice(["energy", "chain"], case_sensitive=False),
        help="[default: by the KB's relations]",
    )
    @click.option(
        "--scoring", type=click.Choice(["default", "paper"], case_sensitive=False), default="default", show_default=True
    )
    @click.option(
        "--depth",
        type=click.IntRange(0, MAX_DEPTH),
        default=ChoiceSettings.depth,
        show_default=True,
        help="The most cues in a link; for chain, one less than the steps of a mined rule.",
    )
    @click.option("--dependencies/--no-dependencies", default=True, help="Weigh bonds, or split events, by the parse.")
    @click.option("--links/--no-links", default=True, help="Without links, only embeddings and quality terms count.")
    @click.option("--generator", metavar="MODEL", help="A sequence-to-sequence model that proposes facts to chain.")
    @click.option(
        "--text-encoder", metavar="MODEL", help="The encoder that reads questions.  [default: the method's own]"
    )
    @functools.wraps(command)
    def with_settings(
        *,
        method: Method | None,
        scoring: ChoiceScoring,
        depth: int,
        dependencies: bool,
        links: bool,
        generator: str | None,
        text_encoder: str | None,
        **others: Any,
    ) -> None:
        command(settings=ChoiceSettings(method, scoring, depth, dependencies, links, generator, text_encoder), **others)

    return with_settings


@click.command()
@click.argument("context", callback=not_a_file)
@click.argument("choices", nargs=-1, required=True, metavar="CHOICE...")
@click.option("--question", default="", metavar="TEXT", help="What is asked about the context.")
@reasoner_options
@choice_options
@export_options
def choose(
    context: str,
    choices: tuple[str, ...],
    question: str,
    reasoner: "Reasoner",
    settings: ChoiceSettings,
    output_format: str,
    output: Path | None,
) -> None:
    """Pick the CHOICE that the knowledge base explains best, given CONTEXT, and show why.

    With neither -r nor --kb, it uses the starter KB.
    """
    chooser = reasoner.chooser(settings)
    import_spacy_without_torch()
    decision = chooser.choose(context, choices, question)
    show(decision, decision.verdict(), output_format, output)
