"""`pyreason lint`."""

import click

from pyreason.commands.match import match_options
from pyreason.commands.options import kb_option, memory_option, soft_option, timeout_option, unsafe_option
from pyreason.commands.reporting import finish, format_option
from pyreason.matching.settings import MatchSettings


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-r", "--rules", multiple=True, metavar="FILE", help="Rules that FILE needs, loaded but not checked.")
@kb_option
@click.option("--counts/--no-counts", default=True, help="With --kb, count what each rule derives.  [default: counts]")
@soft_option
@unsafe_option
@match_options
@timeout_option
@memory_option
@format_option
def lint(
    files: tuple[str, ...],
    rules: tuple[str, ...],
    kb: tuple[str, ...],
    counts: bool,
    soft: bool,
    unsafe: bool,
    match_settings: MatchSettings,
    timeout: float | None,
    memory: float | None,
    output_format: str,
) -> None:
    """Find likely mistakes in rule files, which are read as one program. Exits 1 on a fault."""
    from pyreason.reasoner import Reasoner

    reasoner = Reasoner([*rules, *files], kb, matching=match_settings, unsafe=unsafe)
    report = reasoner.lint(skip=rules, soft=soft, counts=counts, timeout=timeout, memory=memory)
    finish(report, output_format, bool(report.faults))
