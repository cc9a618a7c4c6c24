"""`pyreason learn`."""

from pathlib import Path

import click

from pyreason.commands.evaluate import FILE
from pyreason.commands.match import match_options
from pyreason.commands.options import kb_option, timeout_option
from pyreason.commands.output import output_option
from pyreason.kb.replacing import refuse_overwriting
from pyreason.learning.settings import MAX_DEPTH, MiningSettings
from pyreason.matching.settings import MatchSettings

seed_option = click.option("--seed", default=0, show_default=True, help="The same seed gives the same result.")
depth_option = click.option(
    "--depth",
    type=click.IntRange(1, MAX_DEPTH),
    default=MAX_DEPTH,
    show_default=True,
    help="The most steps in a chain.",
)


@click.command()
@kb_option
@output_option
@click.option("--weights", type=FILE, help="Mine nothing, and fit the weights that this rule file marks with t(_).")
@click.option("--examples", type=FILE, help="With --weights: evidence to fit to.  [default: the knowledge base]")
@timeout_option
@depth_option
@click.option("--weak", is_flag=True, help="Also mine rules that match the node asked about weakly.")
@click.option("--constants/--no-constants", default=True, show_default=True, help="Mine rules with constants.")
@click.option(
    "--defaults/--no-defaults", default=True, show_default=True, help="Mine rules that test for a missing fact."
)
@click.option(
    "--min-support", default=MiningSettings.min_support, show_default=True, help="The fewest facts behind a rule."
)
@click.option("--max-rules", default=MiningSettings.max_rules, show_default=True, help="The most rules to write.")
@click.option(
    "--seconds",
    type=float,
    default=MiningSettings.seconds,
    show_default=True,
    help="The time budget, as work for one core.",
)
@seed_option
@match_options
def learn(
    kb: tuple[str, ...],
    output: Path | None,
    weights: Path | None,
    examples: Path | None,
    timeout: float | None,
    depth: int,
    weak: bool,
    constants: bool,
    defaults: bool,
    min_support: int,
    max_rules: int,
    seconds: float,
    seed: int,
    match_settings: MatchSettings,
) -> None:
    """Mine weighted rules from a knowledge base, or fit the weights of written ones, and write a rule file."""
    settings = MiningSettings(depth, weak, constants, defaults, min_support, max_rules, seconds, seed)
    if weights is None and (not kb or examples or timeout):
        raise click.UsageError(
            "mining needs --kb, and its budget is --seconds; --examples and --timeout need --weights"
        )
    if weights is not None and settings != MiningSettings(seed=seed):
        raise click.UsageError("--weights mines nothing, so it takes none of the options of mining")
    refuse_overwriting(output, [weights, examples])
    from pyreason.kb.summary import counted
    from pyreason.reasoner import Reasoner

    # Any text keeps a reasoner without --kb from taking the starter's facts and rules.
    reasoner = Reasoner(kb=kb, source=" ", matching=match_settings)
    learned = (
        reasoner.fit_weights(weights, examples, seed=seed, timeout=timeout) if weights else reasoner.learn(settings)
    )
    if output is None:
        click.echo(learned.text, nl=False)
    else:
        learned.save(output)
        click.echo(f"{counted(learned.count, 'weight' if weights else 'rule')} written to {output}", err=True)
