"""The export formats. Each has a module whose `render(answers)` yields its text in pieces."""

from collections.abc import Iterator
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from pyreason.errors import InputError

if TYPE_CHECKING:
    from pyreason.answers import Answers

_EXTENSIONS = MappingProxyType(
    {
        "text": (".txt",),
        "json": (".json",),
        "english": (),
        "html": (".html", ".htm"),
        "dot": (".dot", ".gv"),
        "svg": (".svg",),
        "latex": (".tex",),
        "turtle": (".ttl",),
        "prolog": (".pl",),
    }
)
FORMATS = tuple(_EXTENSIONS)


def format_of(path: str | PathLike[str]) -> str | None:
    """The format that a file's extension stands for.

    >>> format_of("proof.TeX")
    'latex'
    """
    extension = Path(path).suffix.lower()
    return next((name for name, extensions in _EXTENSIONS.items() if extension in extensions), None)


def render(answers: "Answers", format: str) -> Iterator[str]:
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    return import_module(f"pyreason.explain.as_{format}").render(answers)


def save(answers: "Answers", path: Path, format: str | None) -> None:
    from pyreason.kb.replacing import replacing
    from pyreason.kb.store import output_path

    format = format or format_of(path)
    if format is None:
        raise InputError(f"the extension names no format; choose from {', '.join(FORMATS)}", path)
    with replacing(output_path(path)) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in render(answers, format))
