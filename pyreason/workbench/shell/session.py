"""What the shell does with each line. It knows nothing of terminals."""

import os
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from pyreason.answers import Answers
from pyreason.errors import InputError
from pyreason.explain.captions import counted, rule_text, visible
from pyreason.kb.replacing import refuse_overwriting
from pyreason.workbench.shell.settings import SETTING_VALUES, Settings

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner

_MOST_CLAUSES_LISTED = 50
_CONSULT = r"(?:\[([^],]+)\]|consult\((.+)\))\s*\.?"
_PROLOG_HABITS = MappingProxyType(
    {"halt": "quit", "quit": "quit", "exit": "quit", "help": "help", "make": "reload", "listing": "rules"}
)
_RULE = r"[\w.:]+(?:\([^()]*\))?\s*:-"


class Command(NamedTuple):
    run: Callable[[str], object]
    argument: str
    purpose: str


class Session:
    def __init__(self, reasoner: "Reasoner", soft: bool) -> None:
        self.reasoner = reasoner
        self.has_ended = False
        self.commands = {
            "why-not": Command(self._why_not, "[GOAL]", "say why a goal, or the last one, has no proof"),
            "show": Command(self._show, "[N] [FORMAT]", "show the last answers, or the Nth, as text, english, ..."),
            "export": Command(self._export, "FILE", "write all the last answers, in the format of the extension"),
            "search": Command(self._search, "TEXT", "find the concepts that contain a text"),
            "rules": Command(self._rules, "[NAME]", "list the predicates, or the clauses of one"),
            "lint": Command(self._lint, "[counts]", "check the rule files, and perhaps count what each rule derives"),
            "load": Command(self._load, "FILE", "add a rule file, or the stock rules conceptnet or atomic"),
            "reload": Command(self._reload, "", "read the rule files again; an edit does this by itself"),
            "set": Command(self._set, "[NAME VALUE]", f"show or change {', '.join(SETTING_VALUES)}"),
            "help": Command(self._help, "", "show this list"),
            "quit": Command(self._quit, "", "leave; so does Ctrl-D"),
        }
        self._settings = Settings(soft)
        self._goal: str | None = None
        self._answers: Answers | None = None
        self._stamps = self._file_stamps()

    def replies(self, line: str) -> Iterator[str]:
        """Raises `PyreasonError` on a line that is at fault, and can then take the next."""
        line = line.strip().removeprefix("?-").strip()
        if not line or line.startswith("%"):
            return
        line = self._as_command(line) or line
        name, _, argument = line[1:].partition(" ") if line.startswith(":") else ("", "", line)
        command = self._command(name).run if line.startswith(":") else self._ask
        if command not in (self._reload, self._quit, self._help, self._set) and self._file_stamps() != self._stamps:
            yield self._reload("")
        if reply := str(command(argument.strip())):
            yield reply

    def _as_command(self, line: str) -> str | None:
        """What a line means that is typed as at a Prolog prompt, or that lacks its colon."""
        word = line.removesuffix(".")
        if word in _PROLOG_HABITS and not self._is_defined(word):
            return f":{_PROLOG_HABITS[word]}"
        if consulted := re.fullmatch(_CONSULT, line):
            path = _path(consulted[1] or consulted[2])
            return f":load {path}.pl" if Path(f"{path}.pl").is_file() else f":load {path}"
        name, _, argument = line.partition(" ")
        return f":{line}" if name in self.commands and re.match(r"\w", argument) else None

    def _command(self, name: str) -> Command:
        name = name.replace("_", "-")
        begun = [other for other in self.commands if other.startswith(name)]
        if len(begun) != 1:
            close = " or ".join(
                f":{other}" for other in begun[:3] * bool(name) or get_close_matches(name, self.commands)
            )
            raise InputError(f"there is no command :{name}; " + (f"did you mean {close}?" if close else "see :help"))
        return self.commands[begun[0]]

    def _ask(self, goal: str) -> str:
        if re.match(_RULE, goal):
            raise InputError("rules go in a rule file: :load it once, and it is read again whenever you save it")
        answers = self._answers_to(goal)
        self._goal, self._answers = goal, answers
        return str(answers.best(self._settings.limit)) + " :why-not says why." * (answers.complete and not answers)

    def _last_answers(self) -> Answers:
        if self._goal is None:
            raise InputError("ask a goal first")
        if self._answers is None:
            self._answers = self._answers_to(self._goal)
        return self._answers

    def _answers_to(self, goal: str) -> Answers:
        chosen = self._settings
        return self.reasoner.ask(
            goal, score=chosen.score, proofs=chosen.proofs, soft=chosen.soft, timeout=chosen.timeout
        )

    def _why_not(self, goal: str) -> object:
        if goal:
            self._goal, self._answers = goal, None
        if self._goal is None:
            raise InputError("give a goal, or ask one first")
        chosen = self._settings
        return self.reasoner.why_not(self._goal, score=chosen.score, soft=chosen.soft, timeout=chosen.timeout)

    def _show(self, argument: str) -> str:
        answers, words = self._last_answers(), argument.lower().split()
        rank = int(words.pop(0)[:18]) if words and words[0].isdecimal() else None
        if rank is not None and not 1 <= rank <= len(answers):
            raise InputError(f"there is no answer {rank} among {len(answers):,}")
        shown = answers.best(self._settings.limit) if rank is None else answers[rank - 1]
        return shown.export(" ".join(words) or "text").rstrip()

    def _export(self, name: str) -> str:
        if not name:
            raise InputError("give a file, as in :export proof.html")
        path, answers = _path(name), self._last_answers()
        refuse_overwriting(path, self.reasoner.program.files)
        answers.save(path)
        return f"Wrote {counted(len(answers), 'answer')} to {path}."

    def _search(self, text: str) -> object:
        from pyreason.kb.inspecting import search_nodes

        return search_nodes(self.reasoner.kb, text.strip("'\""))

    def _rules(self, name: str) -> str:
        definitions, relations = self.reasoner.program.definitions, self.reasoner.kb.relations
        if not name:
            parts = (("defined", map(str, sorted(definitions))), ("stored", (f"{other}/2" for other in relations)))
            return "\n".join(f"{label}: {visible(', '.join(names)) or 'none'}" for label, names in parts)
        wanted = (clauses for predicate, clauses in definitions.items() if name in (predicate.name, str(predicate)))
        lines = [*dict.fromkeys(f"{visible(c.source)}  {rule_text(c)}" for clauses in wanted for c in clauses)]
        if (more := len(lines) - _MOST_CLAUSES_LISTED) > 0:
            lines[_MOST_CLAUSES_LISTED:] = [f"and {counted(more, 'more clause')}"]
        if rows := relations.get(name.removesuffix("/2")):
            lines.append(f"{counted(len(rows), 'fact')} in the knowledge base")
        return "\n".join(lines) or f"Nothing defines {visible(name)}."

    def _lint(self, argument: str) -> object:
        if argument not in ("", "counts"):
            raise InputError("write :lint, or :lint counts")
        return self.reasoner.lint(soft=self._settings.soft, counts=bool(argument), timeout=self._settings.timeout)

    def _load(self, name: str) -> str:
        if not name:
            raise InputError("give a rule file, as in :load birds.pl")
        self.reasoner = self.reasoner.with_rules(_path(name))
        self._stamps, self._answers = self._file_stamps(), None
        return f"Now there are {counted(len(self.reasoner.program.clauses), 'clause')}."

    def _reload(self, _: str) -> str:
        """While a file has a fault, each question reports it again, so no answer comes from rules that are gone."""
        stamps = self._file_stamps()
        self.reasoner.reload()
        self._stamps = {file: stamps.get(file, stamp) for file, stamp in self._file_stamps().items()}
        self._answers = None
        return f"Read the rule files again: {counted(len(self.reasoner.program.clauses), 'clause')}."

    def _set(self, argument: str) -> object:
        if argument:
            name, _, value = argument.lower().partition(" ")
            self._settings, self._answers = self._settings.changed(name, value.strip()), None
        return self._settings

    def _help(self, _: str) -> str:
        lines = [f"  {f':{name} {command.argument}':20}  {command.purpose}" for name, command in self.commands.items()]
        return "\n".join(["Type a goal, such as is_a(dog, X), or a command. Tab completes; Ctrl-C stops.", *lines])

    def _quit(self, _: str) -> str:
        self.has_ended = True
        return ""

    def _is_defined(self, name: str) -> bool:
        return (name, 0) in self.reasoner.program.definitions

    def _file_stamps(self) -> dict[str, tuple[int, int] | None]:
        return {file: _stamp(Path(file)) for file in self.reasoner.program.files}


def _path(typed: str) -> Path:
    if not typed.isprintable():
        raise InputError(f"{typed!r} is not the name of a file")
    return Path(os.path.expanduser(typed.strip("'\"")))  # noqa: PTH111  # Path.expanduser raises on an unknown user.


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
