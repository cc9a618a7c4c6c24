import math
import random
import resource
import signal
import subprocess
import sys
import time
import zlib

import numpy as np
import pytest
from kb_samples import facts, imported, table_text

from pyreason.errors import InputError
from pyreason.kb.importing import import_files
from pyreason.kb.opening import open_knowledge_bases
from pyreason.kb.store import KnowledgeBase

PETS = "dog\tIsA\tpet\t0.9\ncat\tIsA\tpet\t0.8\n"


def import_command(file, folder, prelude=""):
    script = f"{prelude}\nfrom pyreason.commands import main\nmain()"
    return [sys.executable, "-c", script, "kb", "import", file, "--kb", folder]


def test_random_imports_agree_with_a_dictionary(tmp_path):
    chance, expected, symbols = random.Random(1), {}, []
    for _ in range(4):
        rows = [
            (f"n{chance.randrange(40)}", chance.choice("pqr"), f"n{chance.randrange(60)}", chance.randint(1, 9) / 10)
            for _ in range(700)
        ]
        for head, relation, tail, probability in rows:
            expected[relation, head, tail] = max(probability, expected.get((relation, head, tail), 0))
        kb, _ = imported(tmp_path, table_text(rows))
        assert facts(kb) == expected
        assert kb.symbols.texts(range(len(symbols))) == symbols
        symbols = kb.symbols.texts(range(len(kb.symbols)))
    assert [kb.find(*triple) for triple in facts(kb)] == list(range(len(kb)))
    assert kb.find("p", "n0", "nobody") is kb.find("s", "n0", "n1") is None
    for rows in kb.relations.values():
        assert list(rows) == sorted(rows, key=lambda row: (kb.heads[row], kb.tails[row]))
        assert kb.tail_order[rows].tolist() == sorted(rows, key=lambda row: (kb.tails[row], kb.heads[row]))
    assert np.array_equal(kb.sorted_tails, kb.tails[kb.tail_order])


def test_symbols_with_one_checksum_are_told_apart(tmp_path):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    kb, _ = imported(tmp_path, "plumless\tlikes\tdog\n")
    assert kb.symbols.find("buckeroo") is None
    kb, _ = imported(tmp_path, "buckeroo\tlikes\tdog\n")
    assert kb.symbols.find_all(["buckeroo", "\ud800", "plumless", ""]).tolist() == [2, -1, 0, -1]


@pytest.mark.parametrize("order", [1, -1])
def test_an_assumed_weight_yields_to_a_stated_one(tmp_path, order):
    for name, text in [("plain.tsv", "dog\tIsA\tpet\n"), ("weak.csv", "h,r,t,weight\ndog,isa,pet,0.5\n")][::order]:
        kb, _ = imported(tmp_path, text, name)
    assert facts(kb) == pytest.approx({("is_a", "dog", "pet"): math.tanh(0.5)})
    assert kb.source(0) == "weak.csv:2"


def test_identity_follows_the_content_and_readers_keep_theirs(tmp_path):
    first, _ = imported(tmp_path, PETS)
    again, summary = imported(tmp_path, PETS, "copy.tsv")
    assert (again.identity, summary.added, summary.repeated) == (first.identity, 0, 2)
    stronger, _ = imported(tmp_path, PETS.replace("0.8", "0.85"))
    assert stronger.identity != first.identity
    assert facts(first)["is_a", "cat", "pet"] == 0.8


def test_several_open_as_one(tmp_path):
    pets, _ = imported(tmp_path, PETS + "dog\tlikes\tcat\t0.1\n")
    starter, both = open_knowledge_bases(["starter"]), open_knowledge_bases(["starter", pets.path])
    assert facts(both) == facts(pets) | facts(starter)
    assert open_knowledge_bases([pets.path, pets.path]).path == pets.path
    imported(tmp_path, "cat\tlikes\tfish\n")
    assert len(open_knowledge_bases(["starter", pets.path])) == len(both) + 1


def test_no_path_opens_an_empty_one():
    kb = open_knowledge_bases([])
    assert (len(kb), len(kb.symbols), kb.path, dict(kb.relations), kb.find("is_a", "a", "b")) == (0, 0, None, {}, None)


def test_opening_loads_no_heavy_library_and_writes_nothing(tmp_path):
    kb, _ = imported(tmp_path, PETS)
    (kb.path / ".facts.kb.lock").unlink(missing_ok=True)
    (kb.path / "facts.kb").chmod(0o444)
    script = "import sys; from pyreason.kb.opening import *; open_knowledge_bases(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, kb.path], text=True).split()
    assert not {"pyarrow", "filelock", "rdflib", "tqdm"} & set(loaded)
    assert [path.name for path in kb.path.iterdir()] == ["facts.kb"]


def test_every_truncation_is_noticed(tmp_path):
    file = imported(tmp_path, PETS)[0].path / "facts.kb"
    whole = file.read_bytes()
    for size in [*range(0, len(whole), 7), len(whole) - 1]:
        file.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short or damaged"):
            KnowledgeBase.open(file.parent)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"pyreason kb", b"SQLite form", "not a pyreason knowledge base"),
        (b"kb\n\x01", b"kb\n\x09", "written in format 9, but this pyreason reads format 1; upgrade"),
        (b"is_a", b"is_b", "cut short or damaged"),
        (b"dog", b"hog", "cut short or damaged"),
    ],
)
def test_a_strange_file_is_refused_and_kept(tmp_path, old, new, message):
    file = imported(tmp_path, PETS)[0].path / "facts.kb"
    strange = file.read_bytes().replace(old, new)
    file.write_bytes(strange)
    with pytest.raises(InputError, match=message):
        imported(tmp_path, "a\tb\tc\n")
    assert file.read_bytes() == strange


def test_other_folders_and_files_are_left_alone(tmp_path):
    (tmp_path / "pets.tsv").write_text(PETS)
    for target, message in [
        (tmp_path, "holds other files"),
        (tmp_path / "pets.tsv", "is a file"),
        ("starter", "stands for"),
    ]:
        with pytest.raises(InputError, match=message):
            import_files([tmp_path / "pets.tsv"], target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("pets.tsv", PETS)]


def test_one_bad_file_stops_the_whole_import(tmp_path):
    before, _ = imported(tmp_path, PETS)
    (tmp_path / "good.tsv").write_text("a\tb\tc\n")
    (tmp_path / "bad.tsv").write_text("a\n")
    with pytest.raises(InputError, match=r"bad\.tsv"):
        import_files([tmp_path / "good.tsv", tmp_path / "bad.tsv"], before.path)
    assert KnowledgeBase.open(before.path).identity == before.identity


@pytest.mark.parametrize("killed", [True, False], ids=["killed while writing", "disk full"])
def test_a_cut_off_write_leaves_the_old_facts(tmp_path, killed):
    before, _ = imported(tmp_path, PETS)
    more = tmp_path / "more.tsv"
    more.write_text("".join(f"n{number}\tnext\tn{number + 1}\n" for number in range(2000)))
    prelude = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)" if killed else ""

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = import_command(more, before.path, f"import sys; sys.dont_write_bytecode = True\n{prelude}")
    run = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True)
    assert run.returncode == (-signal.SIGXFSZ if killed else 2)
    assert killed or run.stderr.endswith("facts.kb: File too large\n")
    assert facts(KnowledgeBase.open(before.path)) == facts(before)
    assert import_files([more], before.path).facts == 2002
    assert not list(before.path.glob(".*.partial"))


def test_writers_at_once_all_land_while_a_reader_reads(tmp_path):
    folder, writers = imported(tmp_path, PETS)[0].path, []
    for name in "pqr":
        (tmp_path / name).write_text("".join(f"{name}{number}\t{name}\tx\n" for number in range(30_000)))
        writers.append(subprocess.Popen(import_command(tmp_path / name, folder), stdout=subprocess.DEVNULL))
    while any(writer.poll() is None for writer in writers):
        time.sleep(0.002)
        kb = KnowledgeBase.open(folder)
        assert len(kb) % 30_000 == 2
        assert kb.probabilities[kb.find("is_a", "dog", "pet")] == 0.9
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert len(KnowledgeBase.open(folder)) == 90_002
