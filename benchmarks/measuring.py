"""What all benchmarks share: their arguments, timers and report."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PYREASON = str(Path(sys.executable).with_name("pyreason"))


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    stdout: str


def parse_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "pyreason-benchmarks"), help="where inputs are kept"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    return arguments


def run_command(*words, repeats=1):
    """The median run of a command, each in a fresh process."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            process = subprocess.Popen([str(word) for word in words], stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            if status:
                raise SystemExit(f"{words} ended with status {status}")
            output.seek(0)
            runs.append(Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read()))
    return sorted(runs)[len(runs) // 2]


def time_call(function, repeats=1):
    """The median time of a call, and its last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def report(work, our_seconds, peer, peer_seconds):
    print(f"{work}: pyreason {our_seconds:.3f} s, {peer} {peer_seconds:.3f} s, ratio {peer_seconds / our_seconds:.1f}")
