"""The contract of `pyreason ask`: its output, its exit codes and its messages."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pyreason import InputError, Reasoner

PYREASON = Path(sys.executable).with_name("pyreason")


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(text):
        Path("rules.pl").write_text(text, encoding="utf-8")
        return "-rrules.pl"

    return written


@pytest.fixture(scope="module")
def real_kb(data, tmp_path_factory):
    def imported(*patterns):
        folder = tmp_path_factory.mktemp("kb")
        files = [file for pattern in patterns for file in (data / "kg").glob(pattern)]
        subprocess.run([PYREASON, "kb", "import", *files, "--kb", folder], check=True, capture_output=True)
        return folder

    return imported


def listed(result):
    return json.loads(result.stdout)["answers"]


def test_json_lists_every_answer_and_text_the_best_ten(cli, rules):
    file = rules("".join(f"{n / 20}::is_a(dog, 'kind {n}').\n" for n in range(1, 16)))
    answers = listed(cli("ask", "is_a(dog, X)", file, "--format", "json"))
    assert [answer["score"] for answer in answers] == [n / 20 for n in range(15, 0, -1)]
    (proof,) = answers[0].pop("proofs")
    assert answers[0] == {"goal": "is_a(dog, 'kind 15')", "bindings": {"X": "kind 15"}, "score": 0.75, "bounds": None}
    assert proof["steps"][0]["source"] == "rules.pl:15"
    text = cli("ask", "is_a(dog, X)", file).stdout
    assert (text.count("is_a(dog"), "5 more" in text) == (10, True)
    assert len(listed(cli("ask", "is_a(dog, X)", file, "--format", "json", "--limit", 2))) == 2
    assert "proofs" not in listed(cli("ask", "is_a(dog, X)", file, "--format", "json", "--proofs", 0))[0]
    assert cli("ask", "is_a(dog, X)", file, "--count").stdout == "15\n"


def test_only_what_is_named_is_used(cli, rules):
    def count(*words):
        return int(cli("ask", "has_property(novel, readable)", "--count", *words).stdout)

    assert [count(), count("--kb", "starter"), count(rules("a.")), count("--kb=starter", "-rconceptnet")] == [
        1,
        0,
        0,
        1,
    ]


def test_without_a_goal_the_queries_are_answered_even_at_zero(cli, rules):
    answers = listed(cli("ask", rules("0.3::a. b :- \\+ a, a. query(b). query(a)."), "--format", "json"))
    assert {answer["goal"]: answer["score"] for answer in answers} == {"a": 0.3, "b": 0}


def test_no_answers_is_no_failure(cli):
    result = cli("ask", "is_a(nothing_at_all, X)")
    assert (result.exit_code, result.stdout) == (0, "No answers.\n")


def test_the_format_follows_the_extension(cli, rules):
    assert cli("ask", "a", rules("0.5::a."), "-o", "out.json").stdout == ""
    assert json.loads(Path("out.json").read_text())["answers"][0]["score"] == 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a", "-r", "missing.pl"], "missing.pl"),
        (["a", "--kb", "missing"], "missing"),
        (["a(", "-r", "rules.pl"], "syntax error"),
        (["-r", "rules.pl"], "there is nothing to answer"),
        (["a", "-r", "rules.pl", "-o", "rules.pl"], "would be overwritten"),
        (["a", "-r", "rules.pl", "-o", "facts.kb", "--format", "text"], "a knowledge base's own file"),
        (["a", "-r", "rules.pl", "-o", "out.xyz"], "names no format"),
        (["a", "-r", "rules.pl", "-o", "missing/out.json"], "missing"),
        (["a", "-r", "rules.pl", "--score", "min", "--evidence", "a"], "needs the score prob"),
        (["a", "-r", "rules.pl", "--timeout", "nan"], "nan"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(cli, rules, words, message):
    rules("0.5::a.")
    result = cli("ask", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert Path("rules.pl").read_text() == "0.5::a."


def test_a_spent_budget_exits_with_3_and_prints_what_was_found(cli, rules):
    file = rules("".join(f"n({n}).\n" for n in range(400)))
    result = cli("ask", "n(A), n(B), n(C), n(D)", file, "--memory", 10, "--limit", 1, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["complete"], len(listed(result))) == (3, False, 1)
    assert "the memory budget of 10 MB ran out" in result.stderr


def test_ctrl_c_exits_with_130(rules):
    file = rules("spin :- writeln(started), flush_output, between(1, inf, N), N < 0.")
    with subprocess.Popen([PYREASON, "ask", "spin", file], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Error: interrupted\n", 130)


def test_output_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert "└─" in subprocess.run([PYREASON, "ask", "flies(robin)"], capture_output=True, check=True).stdout.decode()


def test_without_swi_prolog_it_says_how_to_get_it(tmp_path):
    program = f"import sys; sys.prefix = {str(tmp_path)!r}; from pyreason.commands import main; main()"
    command = [sys.executable, "-c", program, "ask", "is_a(dog, X)"]
    run = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert "apt install swi-prolog-nox" in run.stderr


def test_an_exact_question_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", PYREASON, "ask", "has_property(novel, X)"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert loaded & {"numpy", "torch", "faiss", "onnxruntime", "problog", "scipy", "pyarrow", "networkx"} == {"numpy"}


def test_a_novel_inherits_from_books_in_conceptnet(cli, rules, real_kb):
    kb = real_kb("conceptnet100k/train*", "conceptnet5_weighted/simple_IsA*")
    file = rules("0.9::has_property(X, P) :- is_a(X, K), has_property(K, P).")
    answers = listed(cli("ask", "has_property(novel, X)", file, "--kb", kb, "--score", "product", "--format", "json"))
    (answer,) = (answer for answer in answers if answer["bindings"]["X"] == "expensive")
    assert [(step["goal"], step["source"].split(":")[0]) for step in answer["proofs"][0]["steps"]] == [
        ("is_a(novel, book)", "simple_IsA.csv.gz"),
        ("has_property(book, expensive)", "train100k.txt.gz"),
        ("has_property(novel, expensive)", "rules.pl"),
    ]


def test_the_api_does_not_save_over_a_knowledge_base_either(tmp_path):
    with pytest.raises(InputError, match="a knowledge base's own file"):
        Reasoner(source="a.").ask("a").save(tmp_path / "facts.kb", "text")
