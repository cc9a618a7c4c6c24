"""Jobs in forked processes. One call into PySDD cannot be interrupted, but a process can be ended at any moment."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, NoReturn, Self, TypeVar

Message = TypeVar("Message")

_STACK_BYTES = 512 * 2**20  # PySDD recurses once for each level of a vtree.
_WATCH_SECONDS = 0.03  # A job can take a gigabyte a second.


class Workers(Generic[Message]):
    """All of them end with the `with` block. While they hold more than `byte_limit` together, the largest is ended."""

    def __init__(self, deadline: float, byte_limit: int) -> None:
        self._deadline = deadline
        self._byte_limit = byte_limit
        self._running: dict[Any, int] = {}
        self._cpu_seconds: dict[int, float] = {}
        self._first_sizes: dict[int, int] = {}
        self._start = time.monotonic()
        self._next_watch = self._start + _WATCH_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with _interrupts_deferred():
            for process in self._running.values():
                os.kill(process, signal.SIGKILL)
            for connection in list(self._running):
                self._end(connection)

    @property
    def are_running(self) -> bool:
        return bool(self._running) and time.monotonic() < self._deadline

    @property
    def seconds_worked(self) -> float:
        """The time so far, less any that a busy machine kept from the jobs."""
        return min(time.monotonic() - self._start, sum(self._cpu_seconds.values()))

    def start(self, job: Callable[[], Iterable[Message]]) -> None:
        """The job sees this process's memory as it is now."""
        receiver, sender = Pipe(duplex=False)
        with sender, _interrupts_deferred():
            process = os.fork()
            if not process:
                receiver.close()
                _work(job, sender, self._deadline)
            self._running[receiver] = process

    def receive(self) -> list[Message]:
        """What the jobs have yielded, after a short wait for it. Raises what a job raised."""
        messages = []
        ready: list[Any] = wait(list(self._running), min(_WATCH_SECONDS / 2, max(self._deadline - time.monotonic(), 0)))
        for connection in ready:
            try:
                message = connection.recv()
            except (EOFError, OSError):
                self._end(connection)
                continue
            if isinstance(message, Exception):
                raise message
            messages.append(message)
        if time.monotonic() > self._next_watch:
            self._watch()
        return messages

    def _watch(self) -> None:
        import psutil

        grown = {}
        for connection, number in self._running.items():
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(number)
                # A child does not start at its parent's size: the pages of libraries are mapped only as it uses them.
                size = process.memory_info().rss
                grown[connection] = size - self._first_sizes.setdefault(number, size)
                self._cpu_seconds[number] = sum(process.cpu_times()[:2])
        if grown and sum(grown.values()) > self._byte_limit:
            self._end(max(grown, key=grown.__getitem__))
        self._next_watch = time.monotonic() + _WATCH_SECONDS

    def _end(self, connection: Connection) -> None:
        with connection, _interrupts_deferred():
            process = self._running.pop(connection)
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl-C in the middle of starting or ending a process would leave it running. Only the main thread gets it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def _work(job: Callable[[], Iterable[object]], sender: Connection, deadline: float) -> NoReturn:
    def run() -> None:
        try:
            for message in job():
                sender.send(message)
        except (MemoryError, BrokenPipeError):
            pass
        except Exception as error:
            sender.send(error)
        finally:
            os._exit(0)

    try:
        gc.freeze()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # The alarm ends a worker whose parent was killed.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(int(min(max(deadline - time.monotonic(), 0), 1e8)) + 2)
        threading.stack_size(_STACK_BYTES)
        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
    finally:
        os._exit(0)
