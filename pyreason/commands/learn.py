"""`pyreason learn`."""

from pathlib import Path

import click

from pyreason.commands.match import match_options
from pyreason.commands.options import kb_option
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


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    from pyreason.kb.store import FACTS_FILE

    if path is not None and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    if path is not None and path.resolve().name == FACTS_FILE:
        raise click.BadParameter(f"{path} is the name of a knowledge base's own file")
    return path


output_option = click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), callback=_writable, help="Write to a file."
)


@click.command()
@kb_option
@output_option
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
    """Mine weighted rules from a knowledge base, and write them as a rule file."""
    if not kb:
        raise click.UsageError("name the knowledge base to learn from with --kb")
    from pyreason.kb.summary import counted
    from pyreason.reasoner import Reasoner

    settings = MiningSettings(depth, weak, constants, defaults, min_support, max_rules, seconds, seed)
    learned = Reasoner(kb=kb, matching=match_settings).learn(settings)
    if output is None:
        click.echo(learned.text, nl=False)
    else:
        learned.save(output)
        click.echo(f"{counted(learned.count, 'rule')} written to {output}", err=True)
