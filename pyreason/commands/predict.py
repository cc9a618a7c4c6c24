"""`pyreason predict`."""

from pathlib import Path

import click

from pyreason.commands.output import output_option
from pyreason.kb.replacing import refuse_overwriting


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--student", "folder", required=True, type=click.Path(path_type=Path), help="What `distill` wrote.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "jsonl", "csv", "tsv"], case_sensitive=False),
    help="[default: text, or by the extension of -o]",
)
@output_option
def predict(file: Path, folder: Path, output_format: str | None, output: Path | None) -> None:
    """Answer each row of FILE with a student. It needs no knowledge base and no Prolog."""
    refuse_overwriting(output, [file, output and folder / output.name])
    from pyreason.distill.predictions import write_predictions
    from pyreason.distill.rows import read_rows
    from pyreason.distill.student import Student

    student = Student.load(folder)
    write_predictions(student.predict(read_rows(file, student.kind, student.texts)), output or Path("-"), output_format)
