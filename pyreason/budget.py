"""The time and memory that one question may use."""

import math
import time
from typing import Self

from pyreason.errors import InputError

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 4096


class BudgetSpent(Exception):
    """Unwinds a search, whose caller keeps what was found. The message names the budget."""


class Budget:
    """Its clock starts when it is made. Memory is counted as the search reports it, not measured."""

    def __init__(self, seconds: float | None = None, megabytes: float | None = None) -> None:
        self.time_is_stated = seconds is not None
        self.seconds = DEFAULT_SECONDS if seconds is None else seconds
        self.megabytes = DEFAULT_MEGABYTES if megabytes is None else megabytes
        if math.isnan(self.seconds + self.megabytes):
            raise InputError("a budget must be a number, not nan")
        self.restart()

    @classmethod
    def stated(cls, timeout: float | None, memory: float | None) -> Self:
        """As a user gives it. A share of another budget may be spent from the start, but this may not."""
        for name, value in ("timeout", timeout), ("memory", memory):
            if value is not None and value <= 0:
                raise InputError(f"the {name} must be over 0, not {value}; None gives the default")
        return cls(timeout, memory)

    def restart(self) -> None:
        self.deadline = time.monotonic() + self.seconds
        self.bytes_left = int(self.megabytes * 2**20)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def charge(self, byte_count: int = 0) -> None:
        """Count memory that stays in use, or is about to; raise `BudgetSpent` once time or memory has run out."""
        self.bytes_left -= byte_count
        if self.bytes_left < 0:
            raise self.out_of_memory()
        if time.monotonic() > self.deadline:
            raise self.out_of_time()

    def out_of_memory(self) -> BudgetSpent:
        return BudgetSpent(f"the memory budget of {self.megabytes:g} MB ran out")

    def out_of_time(self) -> BudgetSpent:
        return BudgetSpent(f"the time budget of {self.seconds:g} s ran out")
