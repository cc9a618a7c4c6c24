"""`pyreason kb`: build and inspect knowledge bases."""

from pathlib import Path
from typing import Any

import click

from pyreason.commands.match import encoder_option, match_options
from pyreason.commands.reporting import format_option
from pyreason.kb.downloads import DOWNLOADS
from pyreason.matching.settings import MatchSettings

_target_option = click.option(
    "--kb", "folder", required=True, metavar="DIR", help="The knowledge base to make or add to."
)
_sources_option = click.option(
    "--kb", "folders", multiple=True, default=["starter"], show_default=True, metavar="DIR", help="May be repeated."
)
_language_option = click.option(
    "--language", default="en", show_default=True, metavar="CODE", help="The language to keep of ConceptNet and RDF."
)


@click.group()
def kb() -> None:
    """Build, inspect and export knowledge bases."""


@kb.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_target_option
@click.option(
    "--columns", metavar="A,B,C", help="What each column is: head, relation, tail, weight, probability, skip."
)
@click.option("--header/--no-header", default=None, help="Whether tables have a header.  [default: as they look]")
@_language_option
@format_option
def import_(
    files: tuple[str, ...], folder: str, columns: str | None, header: bool | None, language: str, output_format: str
) -> None:
    """Add ConceptNet, ATOMIC, TSV, CSV or RDF files to a knowledge base."""
    from pyreason.kb.importing import import_files

    _report(import_files(files, folder, columns, language, header), output_format)


@kb.command()
@click.argument("name", type=click.Choice(list(DOWNLOADS), case_sensitive=False))
@_target_option
@click.option("--url", metavar="URL", help="A mirror to download from.")
@_language_option
@format_option
def fetch(name: str, folder: str, url: str | None, language: str, output_format: str) -> None:
    """Download a public knowledge base and import it."""
    from pyreason.kb.fetching import fetch_knowledge_base

    _report(fetch_knowledge_base(name, folder, url, language), output_format)


@kb.command()
@_sources_option
@format_option
def info(folders: tuple[str, ...], output_format: str) -> None:
    """Count facts by relation and by file."""
    from pyreason.kb.inspecting import overview
    from pyreason.kb.opening import open_knowledge_bases

    _report(overview(open_knowledge_bases(folders)), output_format)


@kb.command()
@click.argument("text")
@_sources_option
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="How many nodes to show.")
@click.option("--facts", type=click.IntRange(min=0), default=5, show_default=True, help="How many facts of each.")
@format_option
def search(text: str, folders: tuple[str, ...], limit: int, facts: int, output_format: str) -> None:
    """Find the nodes that contain TEXT, with their strongest facts."""
    from pyreason.kb.inspecting import search_nodes
    from pyreason.kb.opening import open_knowledge_bases

    _report(search_nodes(open_knowledge_bases(folders), text, limit, facts), output_format)


@kb.command()
@click.option("--kb", "folders", metavar="DIR", multiple=True, required=True, help="Give it again to embed a merge.")
@encoder_option
@format_option
def embed(folders: tuple[str, ...], encoder: str, output_format: str) -> None:
    """Compute the vectors of a knowledge base's nodes now, not on its first weak query."""
    from pyreason.kb.opening import open_knowledge_bases
    from pyreason.matching.standalone import embed_knowledge_base

    _report(embed_knowledge_base(open_knowledge_bases(folders), encoder), output_format)


@kb.command()
@_sources_option
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write, or - for stdout.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["prolog", "problog", "turtle", "graphml"], case_sensitive=False),
    help="[default: by the file's extension]",
)
@click.option("--runtime", metavar="FILE", help="Also write the module that runs rule files on a Prolog export.")
@click.option("--match", "phrases", multiple=True, metavar="TEXT", help="Add a phrase's weak matches. May be repeated.")
@click.option("--match-nodes", is_flag=True, help="Add the weak matches of every node.")
@match_options
def export(
    folders: tuple[str, ...],
    output: str,
    file_format: str | None,
    runtime: str | None,
    phrases: tuple[str, ...],
    match_nodes: bool,
    match_settings: MatchSettings,
) -> None:
    """Write a knowledge base for SWI-Prolog, ProbLog, RDF tools or graph tools."""
    from pyreason.kb.exporting import export_knowledge_base, export_runtime
    from pyreason.kb.opening import open_knowledge_bases
    from pyreason.matching.standalone import weak_matches

    if runtime and Path(runtime).resolve() == Path(output).resolve():
        raise click.UsageError("-o and --runtime must name two different files")
    opened = open_knowledge_bases(folders)
    matches = weak_matches(opened, match_settings, phrases, match_nodes) if phrases or match_nodes else None
    export_knowledge_base(opened, output, file_format, matches)
    if runtime:
        export_runtime(runtime)


def _report(result: Any, output_format: str) -> None:
    import json
    from dataclasses import asdict

    click.echo(json.dumps(asdict(result)) if output_format == "json" else str(result))
