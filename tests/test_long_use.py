"""A process that lives long, and one that lacks what it would like."""

import gc
import os
import socket
import subprocess
import sys

import psutil
import pytest

from pyreason import Reasoner


def blocks_and_megabytes():
    gc.collect()
    return sys.getallocatedblocks(), psutil.Process().memory_info().rss / 2**20


@pytest.mark.parametrize(
    "goal, count",
    [("is_a(robin, X{0}), X{0} \\== a{0}", 3000), ("is_a(robin, K), atom_concat(K, {0}, X)", 500)],
    ids=["new variables and constants", "through Prolog"],
)
def test_questions_do_not_pile_up_in_memory(goal, count):
    reasoner = Reasoner(kb="starter")

    def ask(numbers):
        assert all(reasoner.ask(goal.format(number))[0].proofs[0] for number in numbers)
        return blocks_and_megabytes()

    warm_blocks, warm_megabytes = ask(range(count // 5))
    blocks, megabytes = ask(range(count // 5, count))
    assert blocks < warm_blocks + 30_000
    assert megabytes < warm_megabytes + 15


def test_help_imports_no_library_but_click():
    code = "import sys, click; before = set(sys.modules); import pyreason.commands; print(*set(sys.modules) - before)"
    names = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"click"} == {"pyreason"}


def test_with_no_network_and_no_model_it_says_what_to_do(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        places = {"HF_HUB_CACHE": str(tmp_path), "PYREASON_CACHE": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        environment = os.environ | places | {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        command = [sys.executable, "-c", "from pyreason.commands import main; main()", "match", "sofa", "couch"]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 2
    assert "connect to the network once" in run.stderr
    assert "Retrying" not in run.stderr


def test_a_read_only_knowledge_base_answers_and_stays_as_it_is(cli, tmp_path, monkeypatch):
    table, folder = tmp_path / "pets.tsv", tmp_path / "kb"
    table.write_text("sofa\tIsA\tfurniture\n")
    assert cli("kb", "import", table, "--kb", folder).exit_code == 0
    before = sorted(folder.iterdir())
    # File modes do not hold back root, which runs these tests in CI.
    monkeypatch.setattr(os, "access", lambda path, mode, access=os.access: path != folder and access(path, mode))
    assert Reasoner(kb=folder).ask("is_a(~couch, X)")[0].bindings == {"X": "furniture"}
    assert "is read-only" in cli("kb", "import", table, "--kb", folder).stderr
    assert sorted(folder.iterdir()) == before
