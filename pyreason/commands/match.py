"""`pyreason match`, and the options of weak matching that other commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import pyreason
from pyreason.commands.reporting import format_option
from pyreason.matching.settings import (
    CALIBRATED_THRESHOLD,
    COSINE_THRESHOLD,
    DEFAULT_ENCODER,
    MATCHER_NAMES,
    MatchSettings,
)

encoder_option = click.option(
    "--encoder",
    metavar="MODEL",
    default=DEFAULT_ENCODER,
    show_default=True,
    help="A sentence-transformers model or folder.",
)


def _scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    @encoder_option
    @click.option(
        "--matcher",
        type=click.Choice(MATCHER_NAMES, case_sensitive=False),
        default=MatchSettings.matcher,
        show_default=True,
        help="calibrated scores sameness of meaning; cosine, plain relatedness.",
    )
    @click.option(
        "--threshold",
        type=float,
        help=f"The lowest score that unifies.  [default: {CALIBRATED_THRESHOLD}; for cosine {COSINE_THRESHOLD}]",
    )
    @functools.wraps(command)
    def with_settings(
        *,
        encoder: str,
        matcher: str,
        threshold: float | None,
        neighbours: int = MatchSettings.neighbours,
        **others: Any,
    ) -> None:
        command(match_settings=MatchSettings(encoder, matcher, threshold, neighbours), **others)

    return with_settings


def match_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --encoder, --matcher, --threshold and --neighbours, which reach the command as `match_settings`."""
    neighbours_option = click.option(
        "--neighbours", default=MatchSettings.neighbours, show_default=True, help="The most weak matches of one symbol."
    )
    return neighbours_option(_scoring_options(command))


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT TEXT]")
@click.option("--input", "pairs_file", type=click.Path(path_type=Path), help="A table with two texts on each row.")
@click.option("-r", "--rules", multiple=True, metavar="FILE", help="A rule file whose declared matches apply.")
@_scoring_options
@format_option
def match(
    texts: tuple[str, ...],
    pairs_file: Path | None,
    rules: tuple[str, ...],
    match_settings: MatchSettings,
    output_format: str,
) -> None:
    """Say whether two texts unify weakly, with the score and the reason."""
    if len(texts) != (0 if pairs_file else 2):
        raise click.UsageError("give two texts, each in quotes, or --input FILE")
    from pyreason.matching.pairs import read_pairs
    from pyreason.matching.reports import json_report, text_report
    from pyreason.matching.standalone import match_pairs

    pairs = read_pairs(pairs_file) if pairs_file else [(texts[0], texts[1])]
    verdicts = (
        pyreason.Reasoner(rules, matching=match_settings).match_many(pairs)
        if rules
        else match_pairs(pairs, match_settings)
    )
    click.echo((json_report if output_format == "json" else text_report)(pairs, verdicts))
