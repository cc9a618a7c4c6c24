import json
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

import pytest

from pyreason import InputError, OverBudget, SetupError, Workers
from pyreason.workers import map_blocks

FACTS = "".join(f"IsA\tthing{n}\tkind{n % 9}\nPartOf\tkind{n % 9}\twhole{n % 4}\n" for n in range(60))
RULES = "bond(X, Y) :- is_a(X, Y) ; part_of(X, Y).\n0.8::part_of(X, Z) :- is_a(X, Y), part_of(Y, Z).\n"


def test_results_keep_their_order_on_several_processes():
    found = list(map_blocks(lambda n: (time.sleep(0.02 * (n % 3)), n, os.getpid())[1:], range(30), Workers(2)))
    assert [number for number, _ in found] == list(range(30))
    assert len({process for _, process in found} - {os.getpid()}) == 2


def test_a_handful_of_blocks_starts_no_process():
    assert set(map_blocks(lambda _: os.getpid(), range(2), Workers())) == {os.getpid()}


def test_a_workers_error_or_death_is_reported():
    def refuse(number):
        if number == 3:
            raise InputError("bad", "rows.csv", 4)

    with pytest.raises(InputError, match=r"rows\.csv:4: bad"):
        list(map_blocks(refuse, range(9), Workers(2)))
    with pytest.raises(OverBudget, match="a worker process was ended"):
        list(map_blocks(lambda number: number == 3 and os.kill(os.getpid(), signal.SIGKILL), range(9), Workers(2)))


def test_a_missing_dask_or_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr("pyreason.workers._CONNECTING_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        workers = Workers(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(SetupError, match="no Dask scheduler answers"):
            list(map_blocks(abs, [1], workers))
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(SetupError, match=r"pip install 'dask\[distributed\]'"):
            list(map_blocks(abs, [1], workers))


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as started:
        yield started


@pytest.fixture
def options(cluster, cli, tmp_path, monkeypatch):
    """Relative paths, in a folder that is not the workers' own."""
    monkeypatch.chdir(tmp_path)
    Path("facts.tsv").write_text(FACTS)
    Path("rules.pl").write_text(RULES)
    rows = (
        {"context": f"Thing{n % 60} {n} is a", "choices": ["kind1", f"kind{n % 9}"], "label": 1} for n in range(600)
    )
    Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("kb", "import", "facts.tsv", "--kb", "kb")
    return ["--kb", "kb", "-r", "rules.pl"]


def test_a_cluster_that_loses_a_worker_writes_the_same_labels(cluster, options, cli):
    rows_at_kill = []

    def kill_a_worker():
        while not (Path("far.jsonl").exists() and Path("far.jsonl").stat().st_size):
            time.sleep(0.005)
        busy = max(cluster.scheduler.workers.values(), key=lambda worker: len(worker.processing))
        os.kill(cluster.workers[busy.name].pid, signal.SIGKILL)
        rows_at_kill.append(Path("far.jsonl").read_bytes().count(b"\n"))

    words = ["label", "q.jsonl", *options, "--interpretations", "-o"]
    assert cli(*words, "near.jsonl").exit_code == 0
    threading.Thread(target=kill_a_worker, daemon=True).start()
    assert cli(*words, "far.jsonl", "--scheduler", cluster.scheduler_address).exit_code == 0
    assert 0 < rows_at_kill[0] < 600
    assert Path("far.jsonl").read_bytes() == Path("near.jsonl").read_bytes()


@pytest.mark.parametrize("words", [("qa", "few.jsonl"), ("completion", "test.tsv"), ("similarity", "pairs.csv")])
def test_a_cluster_reports_the_same_figures(cluster, options, cli, words):
    Path("few.jsonl").write_text("".join(Path("q.jsonl").read_text().splitlines(keepends=True)[:70]))
    Path("test.tsv").write_text("PartOf\tthing1\twhole1\nIsA\tthing2\tkind5\nPartOf\tthing7\twhole3\n")
    Path("pairs.csv").write_text(
        "text,text_pair,score\n" + "".join(f"thing{n},kind{n % 5},{n % 3}\n" for n in range(9))
    )
    places = ([], ["--scheduler", cluster.scheduler_address])
    near, far = (json.loads(cli("eval", *words, *options, "--format", "json", *own).stdout) for own in places)
    assert near == far
