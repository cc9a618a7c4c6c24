"""Options that several commands share."""

import functools
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import pyreason
from pyreason.budget import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from pyreason.commands.match import match_options
from pyreason.matching.settings import MatchSettings

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

Command = Callable[..., None]

_POSITIVE = click.FloatRange(0, 1e9, min_open=True)

score_option = click.option(
    "--score",
    type=click.Choice(["prob", "min", "product", "energy"], case_sensitive=False),
    default="prob",
    show_default=True,
)
evidence_option = click.option(
    "--evidence", multiple=True, metavar="GOAL", help="A goal known to hold, or \\+ GOAL. Repeatable."
)
soft_option = click.option("--soft", is_flag=True, help="Match weakly in every fact lookup, not only at ~.")
timeout_option = click.option(
    "--timeout", type=_POSITIVE, metavar="SECONDS", help=f"The time budget.  [default: {DEFAULT_SECONDS:g}]"
)
memory_option = click.option(
    "--memory", type=_POSITIVE, metavar="MB", help=f"The memory budget.  [default: {DEFAULT_MEGABYTES}]"
)
kb_option = click.option("--kb", multiple=True, metavar="DIR", help="A knowledge base, or starter. Repeatable.")
unsafe_option = click.option("--unsafe", is_flag=True, help="Let rules reach files, the shell and the network.")


def deferred_reasoner_options(command: Command) -> Command:
    """Add -r, --kb, --unsafe and the options of weak matching, which reach the command as `open_reasoner`."""

    @click.option(
        "-r", "--rules", multiple=True, metavar="FILE", help="A rule file, or conceptnet or atomic. Repeatable."
    )
    @kb_option
    @unsafe_option
    @match_options
    @functools.wraps(command)
    def with_opener(
        *, rules: tuple[str, ...], kb: tuple[str, ...], unsafe: bool, match_settings: MatchSettings, **others: Any
    ) -> None:
        command(open_reasoner=lambda: pyreason.Reasoner(rules, kb, matching=match_settings, unsafe=unsafe), **others)

    return with_opener


def reasoner_options(command: Command) -> Command:
    """The same options, which reach the command as `reasoner`."""

    @functools.wraps(command)
    def with_reasoner(*, open_reasoner: Callable[[], "Reasoner"], **others: Any) -> None:
        command(reasoner=open_reasoner(), **others)

    return deferred_reasoner_options(with_reasoner)


def refuse_options_but(allowed: Collection[str], cause: str) -> None:
    """`cause` has a place for the first other option that was typed."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name not in allowed and context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            raise click.UsageError(cause.format(option.opts[-1]))
