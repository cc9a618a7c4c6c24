"""`pyreason classify` and `pyreason similarity`, and the options that `label` and `eval` share with them."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyreason.abduction.hypotheses import STOCK_CLASSES, ClassSource, grouped
from pyreason.abduction.parsing import import_spacy_without_torch
from pyreason.abduction.settings import ChoiceSettings
from pyreason.commands.deciding import linking_options, not_a_file, show
from pyreason.commands.options import Command, reasoner_options
from pyreason.commands.output import export_options

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


def class_options(command: Command) -> Command:
    """Add --classes and --class, which reach the command as `classes`."""

    @click.option(
        "--classes", "table", metavar="FILE", help=f"A table of classes and wordings, or {', '.join(STOCK_CLASSES)}."
    )
    @click.option("--class", "worded", multiple=True, metavar="NAME[=WORDING]", help="One wording. Repeatable.")
    @functools.wraps(command)
    def with_classes(*, table: str | None, worded: tuple[str, ...], **others: Any) -> None:
        if table is not None and worded:
            raise click.UsageError("give --classes or --class, not both")
        classes = grouped(text.partition("=")[::2] for text in worded) if worded else table
        command(classes=classes, **others)

    return with_classes


@click.command()
@click.argument("text", callback=not_a_file)
@click.argument("text_pair", default="")
@reasoner_options
@class_options
@linking_options
@export_options
def classify(
    text: str,
    text_pair: str,
    reasoner: "Reasoner",
    classes: ClassSource | None,
    settings: ChoiceSettings,
    output_format: str,
    output: Path | None,
) -> None:
    """Pick the class whose wordings explain TEXT, or a pair of texts, best, and show why."""
    if classes is None:
        raise click.UsageError(f"give each class with --class, or --classes with a file or {', '.join(STOCK_CLASSES)}")
    classifier = reasoner.classifier(classes, settings)
    import_spacy_without_torch()
    decision = classifier.classify(text, text_pair)
    show(decision, decision.verdict(), output_format, output)


@click.command()
@click.argument("text", callback=not_a_file)
@click.argument("text_pair")
@reasoner_options
@linking_options
@export_options
def similarity(
    text: str, text_pair: str, reasoner: "Reasoner", settings: ChoiceSettings, output_format: str, output: Path | None
) -> None:
    """Score how alike two sentences are in meaning, from about 0 to 1, and show why."""
    comparer = reasoner.comparer(settings)
    import_spacy_without_torch()
    decision = comparer.compare(text, text_pair)
    show(decision, f"Similarity: {comparer.similarity(decision):.3f}", output_format, output)
