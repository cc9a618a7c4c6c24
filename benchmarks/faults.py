"""Kills each writer at random points, and cuts its files short as a full disk does.

Each writer runs over what an earlier run stored. After every fault that must still open, and in the end the result must
be that of a run that nothing disturbed.
"""

import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from measuring import PYREASON, parse_arguments

KILLS_BEFORE_A_RERUN = 3


class Writer(NamedTuple):
    """Commands, which run in a folder that holds the inputs."""

    earlier: str
    command: str
    reader: str
    """Opens what is stored, and prints what it finds."""
    results: str
    """The files that must come out the same."""
    kills: int


ASK = "ask is_a(dog,X) --kb kb"
DISTILL = "distill labels.jsonl --encoder sentence-transformers/all-MiniLM-L6-v2 -o student"
WRITERS = {
    "import": Writer("kb import few.tsv --kb new", "kb import all.tsv --kb new", "kb info --kb new", "new/*.kb", 15),
    "embed": Writer(ASK, "kb embed --kb kb", ASK, "kb/embeddings/*/*.npy", 9),
    "learn": Writer(
        "learn --kb kb --seconds 1 --depth 1 -o rules.pl",
        "learn --kb kb --seconds 5 -o rules.pl",
        f"{ASK} -r rules.pl --score min",
        "rules.pl",
        9,
    ),
    "train": Writer(
        "train --kb kb --seconds 1 --epochs 1 -o model",
        "train --kb kb --seconds 1 --epochs 2 -o model",
        "complete is_a(dog,X) --kb kb --model model --proofs 0",
        "model/*.*",
        6,
    ),
    "label": Writer(ASK, "label questions.jsonl --kb kb -o new.jsonl", ASK, "new.jsonl", 6),
    "distill": Writer(
        f"{DISTILL} --epochs 1",
        f"{DISTILL} --epochs 2 --checkpoint-steps 10",
        "predict two.jsonl --student student",
        "student/*.safetensors",
        6,
    ),
}


def run(command, folder, **options):
    return subprocess.run([PYREASON, *command.split()], cwd=folder, capture_output=True, text=True, **options)


def succeed(command, folder):
    if (ended := run(command, folder)).returncode:
        raise SystemExit(f"pyreason {command} ended with {ended.returncode} in {folder}:\n{ended.stderr}")


def was_killed(command, folder, seconds):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([PYREASON, *command.split()], cwd=folder, start_new_session=True, **quiet)
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait() == -signal.SIGKILL


def check(writer, inputs, scratch, chance):
    """Exits at the first fault that is not survived."""
    before, folder = scratch / "before", scratch / "faulty"

    def restore(source, target):
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)

    def finish():
        succeed(writer.command, folder)
        return {file.name: file.read_bytes() for file in folder.glob(writer.results)}

    def rerun():
        if finish() != expected:
            raise SystemExit(f"pyreason {writer.command} gave another result after a fault, in {folder}")
        restore(before, folder)

    restore(inputs, before)
    succeed(writer.earlier, before)
    restore(before, folder)
    start = time.perf_counter()
    expected = finish()
    seconds = time.perf_counter() - start

    restore(before, folder)
    room = max(map(len, expected.values())) // 2
    full = run(writer.command, folder, preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)))
    if full.returncode != 2 or "Traceback" in full.stderr:
        raise SystemExit(f"pyreason {writer.command} ended with {full.returncode} on a full disk:\n{full.stderr}")
    succeed(writer.reader, folder)
    rerun()

    kills = 0
    while kills < writer.kills:
        for _ in range(min(KILLS_BEFORE_A_RERUN, writer.kills - kills)):
            if not was_killed(writer.command, folder, seconds * chance.uniform(0.25, 1)):
                break
            kills += 1
            succeed(writer.reader, folder)
        rerun()


def write_inputs(data, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    facts, questions = (
        gzip.decompress((data / name).read_bytes()).splitlines(keepends=True)
        for name in ("kg/conceptnet100k/train100k.txt.gz", "tasks/openbookqa/train.jsonl.gz")
    )
    files = {"all.tsv": facts, "few.tsv": facts[:5000], "questions.jsonl": questions[:300], "two.jsonl": questions[:2]}
    for name, lines in files.items():
        (folder / name).write_bytes(b"".join(lines))
    succeed("kb import few.tsv --kb kb", folder)
    succeed("label questions.jsonl --kb kb -o labels.jsonl", folder)
    shutil.rmtree(folder / "kb" / "embeddings", ignore_errors=True)


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    scratch = arguments.work / "faults"
    write_inputs(arguments.data, scratch / "inputs")
    for name, writer in WRITERS.items():
        check(writer, scratch / "inputs", scratch, random.Random(name))
        print(f"{name}: survived a full disk and {writer.kills} kills", flush=True)
