"""Text to terms, by SWI-Prolog's reader."""

import re
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pyreason.engine.prolog.embedding import call
from pyreason.engine.prolog.hints import hint
from pyreason.engine.prolog.wire import decoded
from pyreason.errors import InputError
from pyreason.language.terms import Compound, Predicate, String, Term, arguments
from pyreason.language.tokens import DEEPEST, first_token, line_nested_too_deeply, parted
from pyreason.language.writing import term_text

_AGGREGATE = r"\b([a-z]\w*)\s*<\s*([A-Z_]\w*)\s*>(?=\s*\))"
_TOO_DEEP = f"a term is nested more than {DEEPEST} deep, which is the limit"


class Sentence(NamedTuple):
    term: Term
    line: int
    text: str


class PrologModule:
    """A fresh module of SWI-Prolog's, which is freed when this is closed or collected."""

    def __init__(self) -> None:
        self.name: str = call("reader", "new_module", "pyreason_rules_")
        self.close = weakref.finalize(self, call, "reader", "free_module", self.name)
        self.close.atexit = False


class Reader:
    """Reads with the operators and flags that it has been told of."""

    def __init__(self) -> None:
        self.module = PrologModule()
        self._modes: dict[Predicate, tuple[Term, ...]] = {}

    def sentences(self, text: str, file: str) -> Iterator[Sentence]:
        """The terms of a file. What follows a directive is read only once that has been dealt with."""
        if line := line_nested_too_deeply(text):
            raise InputError(_TOO_DEEP, file, line)
        stream = call("reader", "open_text", text)
        try:
            while items := call("reader", "read_some", self.module.name, stream):
                for item in items:
                    if len(item) == 4:
                        start, end, line, data = item
                        yield Sentence(decoded(data), line, text[start:end])
                    else:
                        yield self._read_again(text, file, *item)
        finally:
            call("reader", "close_text", stream)

    def _read_again(self, text: str, file: str, start: int, end: int, line: int, cause: str, at: int) -> Sentence:
        first = first_token(text, start)
        typed = text[first:end]
        first_line = line + text.count("\n", start, first)
        if (
            typed.endswith(".")
            and (spaced := re.sub(_AGGREGATE, r"'<>'(\1, \2)", parted(typed.replace("?::", "? ::")))) != typed
        ):
            try:
                return Sentence(next(self.sentences(spaced, file)).term, first_line, typed)
            except InputError as error:
                raise InputError(error.cause, file, first_line + (error.line or 1) - 1) from None
        raise InputError(_described(cause, typed), file, max(first_line, at))

    def terms(self, texts: Sequence[str]) -> list[Term]:
        """One term from each text."""
        for text in texts:
            if line_nested_too_deeply(text):
                raise InputError(_TOO_DEEP)
        items = self._read_each(texts)
        for place, text in enumerate(texts):
            if isinstance(items[place], str):
                (items[place],) = self._read_each([parted(text)])
            if isinstance(cause := items[place], str):
                raise InputError(f"cannot read `{_shortened(text)}`: {cause[0].lower()}{cause[1:]}{hint(text)}")
        return [decoded(data) for (data,) in items]

    def _read_each(self, texts: Sequence[str]) -> list[Any]:
        return call("reader", "read_each", self.module.name, term_text(tuple(map(String, texts))))

    def declare(self, declaration: Term) -> None:
        """Apply `op/3`, `set_prolog_flag/2` or `use_module/1`."""
        call("reader", "declare", self.module.name, term_text(declaration))

    def is_builtin(self, predicate: Predicate) -> bool:
        indicator = term_text(Compound("/", tuple(predicate)))
        return bool(call("reader", "is_builtin", self.module.name, indicator) or call("compiling", "is_own", indicator))

    def modes(self, predicate: Predicate) -> tuple[Term, ...]:
        """The arguments of a built-in's meta-predicate declaration."""
        if predicate not in self._modes:
            data = call("compiling", "modes", self.module.name, term_text(Compound("/", tuple(predicate))))
            self._modes[predicate] = arguments(decoded(data))
        return self._modes[predicate]

    def check(self, goal: Term) -> None:
        """Refuse a built-in that the sandbox is sure to refuse."""
        call("compiling", "check", self.module.name, term_text(goal))


def value_of(expression: Term) -> float:
    value = decoded(call("reader", "value_of", term_text(expression)))
    assert isinstance(value, float)
    return value


def _described(cause: str, typed: str) -> str:
    return f"{cause[0].lower()}{cause[1:]}, in `{_shortened(typed)}`{hint(typed)}"


def _shortened(text: str) -> str:
    words = " ".join(text[:400].split())
    return words if len(words) <= 80 else words[:77] + "..."
