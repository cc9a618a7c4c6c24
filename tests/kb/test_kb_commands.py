import gzip
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from kb_samples import facts

from pyreason.kb.store import KnowledgeBase


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYREASON_CACHE", str(tmp_path / "cache"))


class Mirror(SimpleHTTPRequestHandler):
    def end_headers(self):
        """Apache can be set to call a `.gz` file's compression an encoding, which the client then undoes."""
        if self.path.endswith(".txt.gz"):
            self.send_header("Content-Encoding", "gzip")
        super().end_headers()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The address of a local server of `tmp_path`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Mirror, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_import_says_what_it_assumed_and_left_out(cli, tmp_path):
    (tmp_path / "a.csv").write_text("rope,length,3 m\nrope,length,3 m\nrope,colour,none\nrope,owner,\n")
    assert cli("kb", "import", "a.csv", "--kb", "kb").stdout.splitlines() == [
        "a.csv: 2 facts read",
        "  columns, parted by commas: head, relation, tail",
        "  the relation length is called kb_length/2, as Prolog has taken length/2",
        "  2 facts without a number: certain",
        "  left out 1: empty tail",
        "  left out 1: the tail is none",
        "kb holds 1 fact: 1 added, 1 repeated",
    ]
    report = json.loads(cli("kb", "import", "a.csv", "--kb", "kb", "--format", "json").stdout)
    assert (report["facts"], report["added"], report["left_out"]) == (1, 0, {"empty tail": 1, "the tail is none": 1})


def test_a_dash_is_standard_output(cli, tmp_path):
    assert "is_a(robin, bird)." in cli("kb", "export", "--format", "prolog", "-o", "-").stdout
    assert not (tmp_path / "-").exists()


def test_info_and_search(cli, tmp_path):
    (tmp_path / "a.tsv").write_text("hot dog\tlikes\tmustard\t0.5\nhot dog\tlikes\tbun\t0.9\ndog\tneeds\tdog\t1\n")
    cli("kb", "import", "a.tsv", "--kb", "kb")
    info = json.loads(cli("kb", "info", "--kb", "kb", "--format", "json").stdout)
    assert info == {"kb": "kb", "facts": 3, "nodes": 4, "relations": {"likes": 2, "needs": 1}, "files": {"a.tsv": 3}}
    assert cli("kb", "search", "DOG", "--kb", "kb", "--facts", 1).stdout.splitlines() == [
        "dog: 1 fact",
        "  1.00  needs(dog, dog)  [a.tsv:3]",
        "'hot dog': 2 facts",
        "  0.90  likes('hot dog', bun)  [a.tsv:2]",
    ]
    assert json.loads(cli("kb", "search", "hot_d", "--kb", "kb", "--format", "json").stdout)["total"] == 1
    assert cli("kb", "search", ".*", "--kb", "kb").stdout == "no node contains that text\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("import missing.tsv --kb kb", "missing.tsv: No such file"),
        ("import . --kb kb", "is a folder"),
        ("import a.tsv --kb kb --columns head,verb,tail", "'verb' is not head, relation, tail"),
        ("import a.tsv --kb kb --columns head,tail", "must name head, relation and tail"),
        ("info --kb missing", "missing: no such knowledge base"),
        ("info --kb .", "not a knowledge base"),
        ("export -o kb.txt", "name the format with --format"),
        ("export -o missing/kb.pl", "missing/kb.pl: No such file"),
        ("export -o kb.ttl --match dog", "only the formats prolog and problog"),
        ("export -o kb.pl --runtime ./kb.pl", "name two different files"),
    ],
)
def test_bad_input_exits_with_2(cli, words, message):
    result = cli("kb", *words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


ATOMIC_TABLE = (
    "event,oEffect,oReact,oWant,xAttr,xEffect,xIntent,xNeed,xReact,xWant,prefix,split\n"
    'PersonX naps,"[""none""]",[],[],[],[],[],"[""a bed""]",[],"[""to wake""]","[""naps""]",trn\n'
)
ATOMIC_FILES = {f"v4_atomic_{part}.csv": ATOMIC_TABLE for part in ("all", "all_agg", "trn", "dev", "tst")}
ATOMIC2020_FILES = {
    "train.tsv": "PersonX naps\toEffect\tnone\nPersonX naps\txWant\tto wake\n",
    "dev.tsv": "PersonX naps\txNeed\ta bed\n",
    "test.tsv": "PersonX naps\txWant\t\n",
    "._train.tsv": "\0",
}


@pytest.mark.parametrize(
    ("name", "kind", "files"), [("atomic", "gztar", ATOMIC_FILES), ("atomic2020", "zip", ATOMIC2020_FILES)]
)
def test_fetch_imports_an_archive_and_keeps_it(cli, mirror, tmp_path, name, kind, files):
    (tmp_path / "set").mkdir()
    for file, text in {"README.md": "About", "LICENSE": "CC BY", **files}.items():
        (tmp_path / "set" / file).write_text(text)
    archive = tmp_path / shutil.make_archive("data", kind, base_dir="set")
    assert cli("kb", "fetch", name, "--kb", "first", "--url", f"{mirror}/{archive.name}").exit_code == 0
    archive.unlink()
    assert cli("kb", "fetch", name, "--kb", "second", "--url", f"{mirror}/{archive.name}").exit_code == 0
    expected = {("x_want", "PersonX naps", "to wake"): 1, ("x_need", "PersonX naps", "a bed"): 1}
    assert facts(KnowledgeBase.open("first")) == facts(KnowledgeBase.open("second")) == expected


def test_fetch_from_a_server_that_has_the_download_unpacked_on_the_way(cli, mirror, tmp_path):
    (tmp_path / "train100k.txt.gz").write_bytes(gzip.compress(b"IsA\tdog\tpet\t2\n"))
    assert cli("kb", "fetch", "conceptnet100k", "--kb", "kb", "--url", f"{mirror}/train100k.txt.gz").exit_code == 0
    assert list(facts(KnowledgeBase.open("kb"))) == [("is_a", "dog", "pet")]


def test_fetch_conceptnet_whose_first_blocks_are_in_other_languages(cli, mirror, tmp_path):
    edge = '/a/[/r/Antonym/,/c/{0}/]\t/r/Antonym\t/c/{0}\t/c/{0}_not/n\t{{"dataset": "/d/x", "weight": 1.0}}\n'
    dump = "".join(edge.format(f"ab/w{row}") for row in range(20_000)) + edge.format("en/hot")
    (tmp_path / "assertions.csv.gz").write_bytes(gzip.compress(dump.encode()))
    printed = cli("kb", "fetch", "conceptnet", "--kb", "kb", "--url", f"{mirror}/assertions.csv.gz").stdout
    assert "left out 20,000: another language" in printed
    assert list(facts(KnowledgeBase.open("kb"))) == [("antonym", "hot", "hot not")]


def test_a_failed_fetch_can_be_tried_again(cli, mirror, tmp_path):
    words = ["kb", "fetch", "conceptnet100k", "--kb", "kb", "--url", f"{mirror}/download", "--format", "json"]
    assert "the download failed (404" in cli(*words).stderr
    (tmp_path / "download").write_bytes(gzip.compress(b"IsA\tdog\tpet\t2\n"))
    assert json.loads(cli(*words).stdout)["facts"] == 1


def test_a_wrong_download_names_its_cached_file(cli, mirror, tmp_path):
    (tmp_path / "login").write_text("<html>Please sign in</html>")
    result = cli("kb", "fetch", "atomic", "--kb", "kb", "--url", f"{mirror}/login")
    assert result.exit_code == 2
    assert "To download it again, delete" in result.stderr
    assert not (tmp_path / "kb").exists()
