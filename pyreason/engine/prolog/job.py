"""Python's side of a thread of `prolog/jobs.pl`."""

import time
import weakref
from collections.abc import Callable
from typing import Any, Literal

import psutil

from pyreason.budget import Budget, BudgetSpent
from pyreason.engine.prolog.embedding import call
from pyreason.engine.prolog.reading import PrologModule
from pyreason.engine.prolog.wire import message_text
from pyreason.language.terms import Compound, Term

Purpose = Literal["answers", "proofs", "replay"]

_OUTCOMES = frozenset({"done", "stopped", "error", "unknown", "uncertain"})
_SECONDS_BETWEEN_MEMORY_CHECKS = 0.02
_SECONDS_TO_STOP = 2.0
_SMALLEST_STACKS = 2**20


class Job:
    def __init__(self, module: PrologModule, purpose: Purpose, budget: Budget) -> None:
        self.spent: BudgetSpent | None = None
        self.budget = budget
        self._process = psutil.Process()
        self._most_resident = self._process.memory_info().rss + budget.bytes_left
        self._checked_at = time.monotonic()
        # Stacks grow by being copied to twice their size.
        stack_bytes = max(budget.bytes_left // 2, _SMALLEST_STACKS)
        self._name = call("jobs", "start", message_text((module.name, purpose, stack_bytes)))
        self.close = weakref.finalize(self, _finish, self._name, module)

    def run(self, command: Term, serve: Callable[..., Term | None]) -> list[Any]:
        """The outcome of a command. `serve` is called with each other message, and gives the reply if one is due."""
        text, heard_at = message_text(Compound("do", (command,))), time.monotonic()
        try:
            while True:
                message = call("jobs", "exchange", self._name, text)
                if message and message[0] in _OUTCOMES:
                    if message[0] == "stopped" and self.spent is None:
                        self.spent = self.budget.out_of_memory()
                    return message
                text = self._reply(message, serve) if message else ""
                if message or self.spent is None:
                    heard_at = time.monotonic()
                if self.spent is None:
                    self.spent = self._overdraft()
                elif time.monotonic() > heard_at + _SECONDS_TO_STOP:
                    self.close()
                    return ["stopped", []]
                if self.spent is not None:
                    call("jobs", "interrupt", self._name)
        except BaseException:
            self.close()
            raise

    def _reply(self, message: list[Any], serve: Callable[..., Term | None]) -> str:
        try:
            reply = serve(*message)
        except BudgetSpent as spent:
            self.spent, reply = spent, "$stop"
        return "" if reply is None else message_text(Compound("reply", (reply,)))

    def _overdraft(self) -> BudgetSpent | None:
        if self.budget.seconds_left < 0:
            return self.budget.out_of_time()
        if time.monotonic() < self._checked_at + _SECONDS_BETWEEN_MEMORY_CHECKS:
            return None
        self._checked_at = time.monotonic()
        return self.budget.out_of_memory() if self._process.memory_info().rss > self._most_resident else None


def _finish(name: str, module: PrologModule) -> None:
    if not call("jobs", "finish", name):
        # The thread is deep in a built-in, and would come back to code that had been freed.
        module.close.detach()
