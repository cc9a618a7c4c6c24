"""Mapping blocks of work, in order, over this machine's cores or a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, Generic, TypeVar

from pyreason.errors import InputError, OverBudget, SetupError
from pyreason.progress import progress_bar

Block = TypeVar("Block")
Result = TypeVar("Result")
Made = TypeVar("Made")

MAX_WORKERS = 1024
ROWS_A_BLOCK = 64
_BYTES_A_WORKER = 500_000_000
_BLOCKS_AHEAD = 4
_CONNECTING_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """`count=None` takes a process for each core, as far as memory allows. `scheduler` is a Dask cluster's address."""

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and not 1 <= self.count <= MAX_WORKERS:
            raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}, not {self.count}")
        if self.count is not None and self.scheduler is not None:
            raise InputError("a cluster has its own workers; give a number of workers or a scheduler, not both")


class Portable(Generic[Made]):
    """What `make` returns, made on first use. Only `make` travels to a cluster, where each worker calls it again."""

    def __init__(self, make: Callable[[], Made]) -> None:
        self._make = make

    @cached_property
    def value(self) -> Made:
        return self._make()

    def __reduce__(self) -> tuple[Any, ...]:
        return Portable, (self._make,)


def row_blocks(items: Sequence[Block], size: int = ROWS_A_BLOCK) -> list[Sequence[Block]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def map_blocks(
    run: Callable[[Block], Result], blocks: Sequence[Block], workers: Workers
) -> Generator[Result, None, None]:
    """`run` of each block, in order. It must pickle for a cluster, and depend on nothing but its block."""
    if not blocks:
        return
    if workers.scheduler is not None:
        with _cluster(workers.scheduler) as (executor, count):
            job = os.urandom(8), pickle.dumps(run)
            yield from _in_order(executor, partial(_run_sent, job), blocks, count)
        return
    # The first block loads and builds what all need, and the forked processes then share that.
    yield on_one_thread(run, blocks[0])
    count = min(workers.count or _usual_count(), len(blocks) - 1)
    if count > 1 and not _has_used_gpu():
        with _forked(run, count) as executor:
            yield from _in_order(executor, _run_inherited, blocks[1:], count)
    else:
        yield from (on_one_thread(run, block) for block in blocks[1:])


def gathered(blocks: Iterable[Sequence[Result]], description: str, total: int, unit: str) -> list[Result]:
    """The rows of all blocks, under a progress bar."""
    rows: list[Result] = []
    with progress_bar(description, total, unit) as bar:
        for block in blocks:
            rows += block
            bar.update(len(block))
    return rows


def _in_order(
    executor: Executor, run: Callable[[Block], Result], blocks: Sequence[Block], count: int
) -> Iterator[Result]:
    pending = deque[Future[Result]]()
    for block in blocks:
        pending.append(executor.submit(run, block))
        if len(pending) >= _BLOCKS_AHEAD * count:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def on_one_thread(run: Callable[[Block], Result], block: Block) -> Result:
    """Sums are rounded differently on another number of threads."""
    with ExitStack() as limits:
        if torch := sys.modules.get("torch"):
            limits.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        limits.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        return run(block)


@lru_cache(1)
def _thread_pools(module_count: int) -> Any:
    """Finding them takes longer than a small block, and only an import adds one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _has_used_gpu() -> bool:
    """A forked process could not go on with it."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    return torch.cuda.is_initialized() or (torch.mps.is_available() and torch.mps.current_allocated_memory() > 0)


def _usual_count() -> int:
    import psutil
    from joblib import cpu_count

    return min(cpu_count(), psutil.virtual_memory().available // _BYTES_A_WORKER)


@contextmanager
def _forked(run: Callable[[Block], Result], count: int) -> Iterator[Executor]:
    executor = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_forked, (run,))
    try:
        yield executor
    except BrokenProcessPool as error:
        raise OverBudget("a worker process was ended, perhaps for lack of memory; try fewer --workers") from error
    finally:
        executor.shutdown(cancel_futures=True)


def _start_forked(run: Callable[[Any], Any]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    vars(multiprocessing.current_process())["pyreason_run"] = run


def _run_inherited(block: Any) -> Any:
    return on_one_thread(vars(multiprocessing.current_process())["pyreason_run"], block)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import resolve_address
    except ImportError as error:
        raise SetupError("--scheduler needs Dask; install it with `pip install 'dask[distributed]'`") from error
    try:
        # A client that is given a malformed address holds up the exit for 20 seconds.
        resolve_address(address)
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join the cluster at {address}", file=sys.stderr)
            client.wait_for_workers(1)
        try:
            yield client.get_executor(pure=False), len(client.nthreads()) + 1
        except KilledWorker as error:
            raise OverBudget("the cluster's workers keep dying, perhaps for lack of memory; see their logs") from error
        except CancelledError as error:
            raise SetupError(f"the connection to the Dask scheduler at {address} was lost") from error
        except ModuleNotFoundError as error:
            raise SetupError(f"a worker of the cluster lacks {error.name}; install pyreason on each") from error


def _run_sent(job: tuple[bytes, bytes], block: Any) -> Any:
    """A worker keeps its last job unpickled, with all that it has loaded, and its threads take turns at it."""
    from distributed import get_worker

    kept = vars(get_worker()).setdefault("pyreason", {"lock": threading.Lock()})
    with kept["lock"]:
        if kept.get("job") != job:
            kept.update(run=pickle.loads(job[1]), job=job)
        return on_one_thread(kept["run"], block)
