"""Completes commands, predicates and concepts."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from pyreason.arrays import Ints
from pyreason.explain.captions import counted, visible
from pyreason.explain.formats import FORMATS
from pyreason.language.terms import Predicate, arguments, subterms
from pyreason.language.writing import atom_text
from pyreason.workbench.shell.session import Session
from pyreason.workbench.shell.settings import SETTING_VALUES

_MOST_CONCEPTS = 50
_QUOTED = r"'(?:\\.|[^'\\])*"
_META_CALLS = ("stored", "possibly", "once", "not", "forall", "findall", "aggregate_all", "")


class ShellCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._kb = session.reasoner.kb

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor.lstrip()
        name, space, argument = text.partition(" ")
        if not text.startswith(":"):
            return self._in_goal(text)
        if not space:
            commands = self._session.commands.items()
            return _starting(text, {f":{other}": command.purpose for other, command in commands})
        words = argument.split(" ")
        match name:
            case ":export" | ":load":
                return PathCompleter(expanduser=True).get_completions(Document(argument), complete_event)
            case ":show":
                return _starting(words[-1], dict.fromkeys(FORMATS, ""))
            case ":set":
                choices = SETTING_VALUES if len(words) == 1 else SETTING_VALUES.get(words[0], ())
                return _starting(words[-1], dict.fromkeys(choices, ""))
            case ":rules":
                return _starting(argument, {predicate.name: "" for predicate in self._predicates()})
            case ":search":
                return (Completion(atom, -len(argument), display_meta=meta) for atom, meta in self._concepts(argument))
        return self._in_goal(argument)

    def _in_goal(self, text: str) -> Iterator[Completion]:
        bare = re.sub(rf"{_QUOTED}'", "q ", text)
        typed = found[0] if (found := re.search(rf"{_QUOTED}$|(?<!\w)[a-z]\w*$", bare)) else ""
        if not typed and re.search(r"\w$", bare):
            return
        if _encloser(bare.removesuffix(typed)) in _META_CALLS:
            for predicate in self._predicates():
                if (name := atom_text(predicate.name)).startswith(typed):
                    yield Completion(name + "(" * bool(predicate.arity), -len(typed), str(predicate))
        elif typed:
            start = re.sub(r"\\(.)", r"\1", typed[1:]) if typed.startswith("'") else typed
            for atom, meta in sorted(self._concepts(start), key=lambda concept: concept[0] != start):
                yield Completion(atom_text(atom), -len(typed), visible(atom), meta)

    def _predicates(self) -> list[Predicate]:
        stored = (Predicate(name, 2) for name in self._kb.relations)
        return sorted({*self._session.reasoner.program.definitions, *stored})

    def _concepts(self, start: str) -> Iterator[tuple[str, str]]:
        """The rule files' atoms, and then the nodes that are in most facts. `_` also stands for a space."""
        starts = tuple({start, start.replace("_", " ")})
        heads = (clause.head for clause in self._session.reasoner.program.clauses)
        own = {part for head in heads for part in subterms(arguments(head)) if isinstance(part, str)}
        own = {atom for atom in own if atom.startswith(starts) and self._kb.symbols.find(atom) is None}
        yield from ((atom, "in the rules") for atom in sorted(own)[:_MOST_CONCEPTS])
        found = np.concatenate([self._symbols_starting(text) for text in starts])
        for symbol in found[np.argsort(-self._degrees[found], kind="stable")][:_MOST_CONCEPTS].tolist():
            yield self._kb.symbols.text(symbol), counted(self._degrees.item(symbol), "fact")

    def _symbols_starting(self, start: str) -> Ints:
        content, offsets = self._kb.columns["symbol_bytes"], self._kb.columns["symbol_offsets"]
        encoded = start.encode(errors="replace")
        found = np.flatnonzero(np.diff(offsets) >= len(encoded))
        for place, byte in enumerate(encoded):
            found = found[content[offsets[found] + place] == byte]
        return found

    @cached_property
    def _degrees(self) -> Ints:
        kb = self._kb
        return np.bincount(kb.heads, minlength=len(kb.symbols)) + np.bincount(kb.tails, minlength=len(kb.symbols))


def _starting(typed: str, choices: dict[str, str]) -> list[Completion]:
    return [
        Completion(text, -len(typed), display_meta=meta) for text, meta in choices.items() if text.startswith(typed)
    ]


def _encloser(text: str) -> str:
    """The name before the innermost open bracket, or nothing."""
    names = [""]
    for name, bracket in re.findall(r"(\w*)([()])", text):
        if bracket == "(":
            names.append(name)
        elif len(names) > 1:
            names.pop()
    return names[-1]
