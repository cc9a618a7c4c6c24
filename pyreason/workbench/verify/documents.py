"""JSON whose shape is checked as it is read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from pyreason.errors import InputError
from pyreason.kb.decoding import file_text

LARGEST_FILE_MEGABYTES = 1024


def json_of(path: Path) -> Any:
    text = file_text(path, str(path), LARGEST_FILE_MEGABYTES)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"it is not whole JSON, as `ask --format json` writes it ({error.msg}, column {error.colno})"
        raise InputError(cause, path, error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("it is not JSON text as `ask --format json` writes it") from None


class Node:
    """A value of the document that knows where it is, for error messages."""

    def __init__(self, value: Any, place: str) -> None:
        self.value = value
        self.place = place

    def refuse(self, expected: str) -> NoReturn:
        raise InputError(f"{self.place.lstrip('.') or 'the document'} should be {expected}")

    def of(self, expected: str, *types: type) -> Any:
        return self.value if type(self.value) in types else self.refuse(expected)

    def __getitem__(self, key: str) -> "Node":
        return Node(self.of("an object", dict).get(key), f"{self.place}.{key}")

    def items(self) -> Iterator["Node"]:
        return (Node(item, f"{self.place}[{index}]") for index, item in enumerate(self.of("a list", list)))

    def text(self) -> str:
        return self.of("text", str)

    def flag(self) -> bool:
        return self.of("true or false", bool)

    def whole(self) -> int:
        return self.of("a whole number", int)

    def number(self) -> float:
        return float(self.value) if abs(self.of("a number", int, float)) < 1e300 else self.refuse("a finite number")

    def one_of(self, choices: tuple[str, ...]) -> Any:
        return self.value if self.value in choices else self.refuse(f"one of {', '.join(choices)}")
