"""`pyreason kb embed`."""

import json

import click

from pyreason.commands.match import encoder_option
from pyreason.commands.reporting import format_option


@click.command()
@click.option("--kb", "kb_paths", metavar="DIR", multiple=True, required=True, help="Give it again to embed a merge.")
@encoder_option
@format_option
def embed(kb_paths: tuple[str, ...], encoder: str, output_format: str) -> None:
    """Compute the vectors of a knowledge base's nodes now, not on its first weak query."""
    from pyreason.kb.opening import open_knowledge_bases
    from pyreason.matching.embeddings import embeddings_of
    from pyreason.matching.encoder import Encoder

    found = embeddings_of(open_knowledge_bases(kb_paths), Encoder(encoder))
    nodes, index = len(found.vectors), "exact" if found.index is None else "approximate"
    if output_format == "json":
        report = {"nodes": nodes, "encoded": found.encoded, "encoder": encoder, "index": index}
        click.echo(json.dumps(report | {"folder": str(found.folder)}))
    else:
        click.echo(f"{nodes:,} nodes embedded ({found.encoded:,} new), with an {index} index, in {found.folder}")
