"""What all readers share: encodings, line ends, separators, titles, archives, limits, and no traceback on any bytes."""

import bz2
import csv
import gzip
import io
import json
import os
import random
import subprocess
import sys
import tarfile
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kb_samples import facts, imported, table_text

from pyreason import InputError, Reasoner
from pyreason.kb import decoding
from pyreason.kb.cells import read_table
from pyreason.kb.files import opened_files
from pyreason.kb.importing import import_files
from pyreason.kb.rows import split_rows
from pyreason.kb.store import KnowledgeBase
from pyreason.learning.weights.examples import read_examples
from pyreason.matching.pairs import read_pairs
from pyreason.tasks.question_files import read_questions
from pyreason.workbench.verify.reading import read_proof_file

TRIPLES = [["piñata", "UsedFor", "fun, games"], ["ice cream", "likes", 'a "cone"'], ["dog", "likes", "bones"]]
PAIRS = [["piñata", "toy, of paper"], ["ice cream", 'a "cone"'], ["sofa", "couch"]]
QUESTIONS = [["A piñata, full.", "hit it", 'say "no"', "0"], ["It rains.", "dry", "wet road", "1"]]


def read_triples(path):
    import_files([path], path.with_name(f"{path.name}.kb"))
    return facts(KnowledgeBase.open(path.with_name(f"{path.name}.kb")))


def read_rules(path):
    return [(str(clause.head), clause.line) for clause in Reasoner(path).program.clauses]


def read_loaded(path):
    rules = path.with_name("loading.pl")
    rules.write_text(f":- csv_load('{path.name}', row).")
    return [clause.head for clause in Reasoner(rules).program.clauses]


def read_labels(path):
    questions = path.with_name("unlabelled.csv")
    questions.write_text("context,choices\nq,piñata|b\nr,a|b\n", "utf-8")
    return [question.label for question in read_questions(questions, path)]


TABLES = {
    "triples": (read_triples, [["head", "relation", "tail"], *TRIPLES]),
    "triples, no header": (read_triples, TRIPLES),
    "pairs": (read_pairs, [["left", "right"], *PAIRS]),
    "pairs, no header": (read_pairs, PAIRS),
    "questions": (read_questions, [["context", "choice1", "choice2", "label"], *QUESTIONS]),
}
LAYOUTS = {
    "tabs": lambda rows: table_text(rows, delimiter="\t"),
    "semicolons": lambda rows: "sep=;\n" + table_text(rows, delimiter=";"),
    "all quoted": lambda rows: table_text(rows, quoting=csv.QUOTE_ALL),
    "spaces around quotes": lambda rows: table_text(rows, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "title with commas": lambda rows: "My table, May 3, 2024\n\n" + table_text(rows),
    "padded title": lambda rows: table_text([["My table", "", "", ""], [""] * 4, *([*row, ""] for row in rows)]),
    "comments with commas": lambda rows: table_text(rows).replace("\n", '\n# birds, 5" fish, and more\n'),
    "Markdown": lambda rows: "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * 2, *rows[1:]]),
    "look-alikes": lambda rows: unicodedata.normalize("NFD", table_text(rows)).replace(" ", "\xa0"),
}


def read_both(folder, read, name, clean, saved):
    results = []
    for own, content in (("clean", clean), ("saved", saved)):
        (folder / own).mkdir()
        (folder / own / name).write_bytes(content)
        results.append(read(folder / own / name))
    return results


@pytest.mark.parametrize(
    ("table", "layout"),
    [
        (table, layout)
        for table in TABLES
        for layout in LAYOUTS
        if (table, layout) != ("triples, no header", "Markdown")
    ],
)
def test_every_table_in_every_layout(tmp_path, table, layout):
    read, rows = TABLES[table]
    clean, saved = read_both(tmp_path, read, "a.csv", table_text(rows).encode(), LAYOUTS[layout](rows).encode())
    assert saved == clean
    assert len(clean) == (2 if table == "questions" else 3)


@pytest.fixture(scope="module")
def texts():
    """A reader and a clean file for it, by the file's name."""
    rules = "% piñatas\n0.5::has(piñata).\nq(X) :-\n    has(X).\n"
    question = json.dumps({"context": "A piñata.", "choices": ["a", "b"], "label": 1}, ensure_ascii=False)
    return {
        "triples.tsv": (read_triples, table_text(TRIPLES, delimiter="\t", lineterminator="\n")),
        "atomic.csv": (read_triples, 'event,xNeed,xWant\nPersonX naps,"[""a piñata""]",[]\n'),
        "book.txt": (read_triples, "A piñata is full of sweets\nA bee is a kind of insect\n"),
        "a.ttl": (read_triples, '@prefix : <urn:my:> .\n:a :says """piñata\nparty""" .\n'),
        "a.nt": (read_triples, '<urn:my:a> <urn:my:says> "piñata" .\n<urn:my:a> <urn:my:says> "hi" .\n'),
        "pairs.csv": (read_pairs, table_text(PAIRS, lineterminator="\n")),
        "questions.csv": (read_questions, table_text(TABLES["questions"][1], lineterminator="\n")),
        "questions.jsonl": (read_questions, f"{question}\n{question}\n"),
        "labels.txt": (read_labels, "piñata\nB\n"),
        "rules.pl": (read_rules, rules),
        "loaded.csv": (read_loaded, "name,age\npiñata,3\n"),
        "examples.pl": (read_examples, "evidence(piñata, true).\n----\nevidence(b, false).\n"),
        "proof.json": (lambda path: read_proof_file(path).answers, Reasoner(source=rules).ask("q(X)").export("json")),
    }


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\r\n"), ("utf-16-le", "\r\n"), ("utf-16-be", "\r")])
def test_every_reader_takes_a_byte_order_mark_and_any_line_end(tmp_path, monkeypatch, texts, encoding, end):
    monkeypatch.setattr(decoding, "_CHUNK", 101)
    for name, (read, text) in texts.items():
        (tmp_path / name).mkdir()
        content = ("\ufeff" + text.replace("\n", end)).encode(encoding)
        clean, saved = read_both(tmp_path / name, read, name, text.encode(), content)
        assert saved == clean, name
        assert clean, name


def test_every_reader_names_the_line_that_is_not_utf8(tmp_path, texts):
    for name, (read, text) in texts.items():
        (tmp_path / name).write_bytes(text.encode("cp1252"))
        line = text.count("\n", 0, text.index("ñ")) + 1
        with pytest.raises(InputError, match=f"{name}:{line}: not UTF-8 text; save it as UTF-8"):
            read(tmp_path / name)


@pytest.mark.parametrize("chunk", [1, 2, 3])
def test_a_line_end_may_be_cut_by_a_chunk(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(decoding, "_CHUNK", chunk)
    (tmp_path / "a").write_bytes("é\r\n\r\nb\r\rc\n\nd".encode())
    with opened_files(tmp_path / "a") as files:
        blocks = list(next(files).blocks())
    assert ("".join(text for _, text in blocks), blocks[-1]) == ("é\n\nb\n\nc\n\nd\n", (7, "d\n"))


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab ,;"é\n\t', max_size=4), min_size=3, max_size=3), max_size=6), st.sampled_from(",;")
)
def test_rows_are_those_that_the_csv_module_wrote(tmp_path_factory, rows, separator):
    rows = [["x", "y", "z"]] * 20 + [[cell.replace("\t", "b").replace(" \n", "\n") for cell in row] for row in rows]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table_text(rows, delimiter=separator).encode())
    with opened_files(path) as files:
        found = [own.cells(row) for own in split_rows(next(files), lambda _: False)[1] for row in range(len(own))]
    trimmed = [[cell.strip() for cell in row] for row in rows]
    assert [[cell.replace(" \n", "\n") for cell in row] for row in found] == list(filter(any, trimmed))


@pytest.mark.parametrize("separator", ["\t", ","])
def test_cells_with_line_breaks_may_come_late_and_span_blocks(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(decoding, "_CHUNK", 200)
    rows = [[f"n{row}", "says", "hi" if row < 50 else "one\ntwo\nthree"] for row in range(150)]
    kb, _ = imported(tmp_path, table_text(rows, delimiter=separator))
    assert set(facts(kb)) == {(relation, head, tail) for head, relation, tail in rows}
    assert kb.source(kb.find("says", "n149", "one\ntwo\nthree")) == "facts.tsv:348"


def test_rows_that_only_look_like_comments_or_headers_are_kept(tmp_path):
    assert ("counts", "# of legs", "4") in facts(imported(tmp_path, "# of legs,counts,4\n")[0])
    assert len(imported(tmp_path, "# my facts\nperu in america\n")[0]) == 2
    (tmp_path / "typed.csv").write_text("a1, b1\na2, b2\n\na3,b3\n")
    assert len(read_pairs(tmp_path / "typed.csv")) == 3
    table = read_table("text,label\n#1 film,\n# checked,\n", "a.csv", lambda names: "text" in names)
    assert table.rows == [(2, ["#1 film"])]
    (tmp_path / "pairs.tsv").write_text("turn\tup, left, right\nleft\tright\n")
    assert read_pairs(tmp_path / "pairs.tsv") == [("turn", "up, left, right"), ("left", "right")]


def test_a_loaded_table_may_have_semicolons_and_decimal_commas(tmp_path):
    saved = b"name;chance\nann;0,5\nbob;0,25\n"
    clean, found = read_both(tmp_path, read_loaded, "a.csv", b"name,chance\nann,0.5\nbob,0.25\n", saved)
    assert found == clean


def test_labels_from_a_spreadsheet(tmp_path):
    (tmp_path / "labels.csv").write_text('Answer;;\n"A";;\n;;\n# checked\nb;;\n')
    assert read_labels(tmp_path / "labels.csv") == [0, 1]


def test_questions_on_one_long_line_or_in_a_list_with_lines(tmp_path):
    question = {"context": "x" * 5000 + "\ud800", "choices": ["a", "b"]}
    (tmp_path / "a.json").write_text(json.dumps([question] * 250))
    assert [own.context[-2:] for own in read_questions(tmp_path / "a.json")] == ["x?"] * 250
    (tmp_path / "a.json").write_text(json.dumps([question, {}], indent=0))
    with pytest.raises(InputError, match=r"a\.json:9: the question has no"):
        read_questions(tmp_path / "a.json")


def test_stray_quotes_in_a_tab_file_of_questions_are_text(tmp_path):
    (tmp_path / "a.tsv").write_text('context\tchoices\n"Hi," she said\ta|b\n"Bye\tc|d\nEnd\te|f\n')
    assert [own.context for own in read_questions(tmp_path / "a.tsv")] == ['"Hi," she said', '"Bye', "End"]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


ROW = b"dog\tlikes\tbones\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.tsv.gz", ROW), ("a.tsv", gzip.compress(ROW)), ("a.tgz", tarred({"a.tsv": ROW}))],
    ids=["unpacked by a server", "not named as packed", "unpacked by a browser"],
)
def test_compression_is_known_by_content(tmp_path, name, content):
    assert facts(imported(tmp_path, content, name)[0]) == {("likes", "dog", "bones"): 1}


def huge_entry():
    entry = tarfile.TarInfo("skipped.bin")
    entry.size = 5 * 10**9
    return bz2.compress(entry.tobuf()) + bz2.compress(bytes(10**6)) * 5000


TWO_TABLES = tarred({"a.tsv": ROW, "b.tsv": ROW})
REFUSED = {
    "a.tar.bz2": (read_triples, huge_entry, "unpacks to more than the limit of 200 times"),
    "b.zip": (read_triples, lambda: zipped({"a.tsv": ROW * 4 * 10**6}), "unpacks to more than the limit"),
    "c.gz": (read_pairs, lambda: gzip.compress(ROW * 10**5) * 5000, "unpacks to more than the limit"),
    "d.tar": (read_triples, lambda: TWO_TABLES[:1024] + b"x" + TWO_TABLES[1025:], "cut short, damaged"),
    "e.zip": (read_questions, lambda: zipped({"dev.jsonl": "{}"}), r"holds no \.tsv.*; unpack it and name one"),
    "f.tar": (read_questions, lambda: TWO_TABLES, "holds several files"),
    "g.xlsx": (read_pairs, lambda: zipped({"sheet.xml": "<a/>"}), "save the sheet as CSV"),
    "h.csv": (read_triples, lambda: b"a," * 10_001, ":1: the row has more than the limit of 10,000 cells"),
    "i.nt": (read_triples, lambda: b"\n<" + b"a" * 10**7, ":2: the line is longer than the limit"),
    "j.ttl": (read_triples, lambda: b'# """\n<a> <b> """' + ROW * 10**6, ":2: a string is not closed"),
    "k.tsv": (read_triples, lambda: b"a\tb\tc\t" + b"1" * 900_000 + b"x", "4 columns and no header"),
    "l.json": (read_questions, lambda: b'[{"context": "a", "choices": ["x", "y"]},', "the list is not closed"),
    "m.json": (read_questions, lambda: b'```json\n{"context": "a", "choices": []}', ":2: a question needs 2 to"),
    "n.csv": (read_triples, lambda: b'a,b,"' + b"c" * 131_073 + b'"', ":1: .*a cell is too long"),
    "p.pl": (read_rules, lambda: b"a.\n" + b"/* " * 10**5, ":2: syntax error: .*comment"),
    "o.pl": (read_rules, lambda: b"a.\n" + b"f(" * 10**5, ":2: a term is nested more than 200 deep"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_damaged_or_past_a_limit_is_refused(tmp_path, name):
    read, content, message = REFUSED[name]
    (tmp_path / name).write_bytes(content())
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path / name)


CAPPED = """
import resource, sys
from pyreason.commands import main
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
for words in sys.argv[1:]:
    try:
        main(words.split())
    except SystemExit as end:
        print(end.code)
"""


def test_a_huge_file_is_refused_without_being_held(tmp_path):
    for name in ("a.tsv", "a.ttl", "a.rdf", "a.pl", "a.json"):
        with (tmp_path / name).open("wb") as stream:
            stream.write(b"x" * 2 * 10**6)
            stream.truncate(10**10)
    imports = [f"kb import a.{suffix} --kb kb" for suffix in ("tsv", "ttl", "rdf")]
    commands = [*imports, "ask a -r a.pl", "verify a.json", "match --input a.tsv"]
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, *commands], cwd=tmp_path, env=one_thread, capture_output=True, text=True
    )
    assert run.stdout.split() == ["2"] * len(commands)
    assert run.stderr.count("than the limit of") == len(commands)


def test_importing_and_searching_do_not_load_pandas(tmp_path, texts):
    files = [name for name, (read, _) in texts.items() if read is read_triples]
    for name in files:
        (tmp_path / name).write_text(texts[name][1], "utf-8")
    (tmp_path / "mixed.csv").write_text('head,rel,tail,weight\n/c/en/a_b,/r/IsA,/c/en/c,2\n# a, b\nice_cream,IsA,"d"\n')
    (tmp_path / "dump.tsv").write_text('/a/\t/r/IsA\t/c/en/a\t/c/en/b\t{"weight": 1}\n')
    script = (
        "import sys; from pyreason.commands import main\n"
        "main(['kb', 'import', *sys.argv[1:], '--kb', 'kb'], standalone_mode=False)\n"
        "main(['kb', 'search', 'a', '--kb', 'kb'], standalone_mode=False)\n"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *files, "mixed.csv", "dump.tsv"], cwd=tmp_path, check=True)


PIECES = [*"\t,;|\"'\n\r #{}[]()%\\:.<&\0é", "# ", "---", "\\ud800", "null", "1e999", "[]", "/c/", "\ufeff", ":-", "/*"]


def test_any_damage_is_read_or_refused_with_the_file(tmp_path, texts):
    rng = random.Random(0)
    samples = {name: (read, text.encode()) for name, (read, text) in texts.items() if name != "loaded.csv"}
    samples["a.zip"] = read_triples, zipped({"é.tsv": ROW})
    samples["a.tgz"] = read_triples, gzip.compress(TWO_TABLES, mtime=0)
    for name, (read, clean) in samples.items():
        messages = []
        for _ in range(60):
            content = bytearray(clean)
            for _ in range(rng.randint(1, 3)):
                start = rng.randrange(len(content) + 1)
                content[start : start + rng.choice([0, 1, 9])] = rng.choice([rng.choice(PIECES).encode(), b"", b"\xff"])
            (tmp_path / name).write_bytes(content)
            try:
                read(tmp_path / name)
            except InputError as error:
                messages.append(str(error))
        assert messages
        assert [message for message in messages if name not in message] == []
