"""The shell's loop: lines from a terminal or a pipe, and replies to stdout."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyreason.errors import InputError, PyreasonError
from pyreason.explain.captions import counted
from pyreason.places import cache_folder
from pyreason.workbench.shell.session import Session

if TYPE_CHECKING:
    from pyreason.reasoner import Reasoner


def run(reasoner: "Reasoner", soft: bool) -> None:
    """From a pipe it goes on past a line that is at fault, and raises `InputError` at the end."""
    session, is_terminal, failures = Session(reasoner, soft), sys.stdin.isatty(), 0
    for line in _typed_lines(session) if is_terminal else _piped_lines():
        try:
            for reply in session.replies(line):
                print(reply, flush=True)
        except BrokenPipeError:
            raise
        except (PyreasonError, OSError) as error:
            failures += 1
            shown = InputError(str(error.strerror), error.filename) if isinstance(error, OSError) else error
            print(f"Error: {shown}", file=sys.stderr)
        except KeyboardInterrupt:
            if not is_terminal:
                raise
            print("\nStopped.", file=sys.stderr)
        if session.has_ended:
            break
    if failures and not is_terminal:
        raise InputError(f"{counted(failures, 'line')} of the input failed")


def _piped_lines() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("it is not UTF-8 text", "standard input", number) from None


def _typed_lines(session: Session) -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import FileHistory

    from pyreason.workbench.shell.completion import ShellCompleter

    reasoner = session.reasoner
    sizes = f"{counted(len(reasoner.kb), 'fact')} and {counted(len(reasoner.program.clauses), 'clause')}"
    print(f"{sizes}. Type a goal, or :help.", file=sys.stderr)
    cache_folder().mkdir(parents=True, exist_ok=True)
    history = FileHistory(cache_folder() / "shell-history")
    prompt = PromptSession[str]("?- ", history=history, completer=ShellCompleter(session), complete_while_typing=False)
    while True:
        try:
            typed = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        yield typed
