"""`pyreason kb`: build and inspect knowledge bases."""

import click


@click.group()
def kb() -> None:
    """Build, inspect and export knowledge bases."""
