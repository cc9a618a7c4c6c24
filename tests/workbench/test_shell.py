import json
import os
import pty
import re
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from pyreason import InputError, Reasoner
from pyreason.commands import main
from pyreason.workbench.shell.completion import ShellCompleter
from pyreason.workbench.shell.session import Session

RULES = "pet(X) :- is_a(X, dog).\nn(0).\nn(Y) :- n(X), Y is X + 1.\nlikes(ann, 'dog\\'s bowl').\n"


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.pl").write_text(RULES)
    return Path("my.pl")


@pytest.fixture
def session(rules):
    return Session(Reasoner(rules, "starter"), False)


def reply(session, line):
    return "\n".join(session.replies(line))


def test_commands_work_on_the_last_goal(session):
    assert "pet(poodle)" in reply(session, "?- pet(X).")
    with pytest.raises(InputError):
        reply(session, "pet(")
    assert reply(session, ":show 1 english").startswith("Answer 1:")
    reply(session, ":set limit 1")
    reply(session, ":export pets.json")
    assert len(json.loads(Path("pets.json").read_text())["answers"]) > 1
    assert reply(session, "pet(cat)") == "No answers. :why-not says why."
    assert "fails: is_a(cat, dog)" in reply(session, ":why")
    assert "my.pl:1" in reply(session, ":rules pet") and "poodle" in reply(session, ":search poo")
    assert reply(session, ":lint") == "No faults."


def test_prolog_habits_and_commands_without_a_colon(session):
    Path("more.pl").write_text("pet(cat).\n")
    assert "fails: is_a(cat, dog)" in reply(session, "why-not pet(cat)")
    assert reply(session, "[more].") == reply(session, "consult('more.pl').") == "Now there are 5 clauses."
    assert reply(session, "make.").startswith("Read the rule files again")
    assert "pet/1" in reply(session, "listing.")
    assert reply(session, "show = X, [X] = [show]").endswith("1 answer, with its probability.")


def test_an_edited_file_is_read_again_and_its_fault_stays_in_view(session, rules):
    assert reply(session, "pet(cat)").startswith("No answers")
    rules.write_text(RULES + "pet(cat")
    for _ in range(2):
        with pytest.raises(InputError, match=r"my\.pl:5"):
            reply(session, "pet(cat)")
    rules.write_text(RULES + "pet(cat).")
    assert re.match(r"Read the rule files again: 5 clauses\.\n1 +pet\(cat\)", reply(session, ":show"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (":exprot x.html", "did you mean :export?"),
        (":load a\0.pl", "is not the name of a file"),
        (":show", "ask a goal first"),
        (":set score best", "score takes prob or"),
        (":set limit -1", "limit takes a whole number"),
        (":set colour on", "there is no setting 'colour'"),
        ("q(X) :- pet(X).", "rules go in a rule file"),
    ],
)
def test_a_bad_line_names_its_cause(session, line, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        reply(session, line)


def test_a_file_can_be_added_and_is_watched_too(session):
    Path("more.pl").write_text("pet(cat).")
    assert reply(session, ":load more.pl") == "Now there are 5 clauses."
    Path("more.pl").write_text("pet(goldfish).")
    assert "more.pl:1" in reply(session, "pet(goldfish)")


def test_an_export_spares_the_rule_files(session, rules):
    reply(session, "pet(X)")
    with pytest.raises(InputError, match="would be overwritten"):
        reply(session, ":export ./my.pl")
    assert rules.read_text() == RULES


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("pe", "pet("),
        ("is_a(X, Y), \\+ not_cap", "not_capable_of("),
        ("stored(is_", "is_a("),
        ("is_a(empe", "'emperor penguin'"),
        ("is_a(ice_c", "'ice cream'"),
        ("x_want(~'PersonX tha", "'PersonX thanks PersonY'"),
        ("likes('a (b', 'dog\\'s", "'dog\\'s bowl'"),
        (":why-not pet(dog", "dog"),
        (":wh", ":why-not"),
        (":set score m", "min"),
        (":export my", ".pl"),
        ("is_a(Do", None),
    ],
)
def test_completion(session, typed, first):
    completions = ShellCompleter(session).get_completions(Document(typed), CompleteEvent())
    assert next((completion.text for completion in completions), None) == first


def test_piped_lines_go_on_past_a_fault_and_exit_2(rules):
    result = CliRunner().invoke(main, ["shell", "-r", "my.pl"], input="gone(X)\r\n\r\nlikes(ann, X)\r\n")
    assert result.exit_code == 2 and "unknown predicate gone/1" in result.stderr and "bowl" in result.stdout


def test_piped_bytes_that_are_not_text_are_refused():
    result = CliRunner().invoke(main, ["shell"], input=b"\xef\xbb\xbf:set\nis_a(\xff, X)\n")
    assert (result.exit_code, result.stderr) == (2, "Error: standard input:2: it is not UTF-8 text\n")


class Terminal:
    def __init__(self, *words):
        self._own_end, other_end = pty.openpty()
        termios.tcsetwinsize(other_end, (40, 120))
        start = f"import os; os.login_tty(0); from pyreason.commands import main; main({list(words)})"
        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", start], stdin=other_end, stdout=other_end, env=environment
        )
        os.close(other_end)

    def type(self, keys, until):
        os.write(self._own_end, keys.encode())
        seen, deadline = b"", time.monotonic() + 60
        while not re.search(until, re.sub(r"\x1b\[[\d;?]*\w", "", seen.decode(errors="replace")), re.DOTALL):
            assert select.select([self._own_end], [], [], max(deadline - time.monotonic(), 0))[0], seen
            seen += os.read(self._own_end, 65536)


def test_in_a_real_terminal(rules, tmp_path, monkeypatch):
    monkeypatch.setenv("PYREASON_CACHE", str(tmp_path / "cache"))
    terminal = Terminal("shell", "-r", "my.pl", "--kb", "starter")
    try:
        terminal.type("", r"\?-")
        terminal.type("is_a(empe\t", "ror penguin")
        terminal.type(", X)\r", r"1 answer.*\?-")
        terminal.type("\x1b[A", "emperor penguin")
        terminal.type("\x03", r"\?-")
        terminal.type("n(X)\r", r"n\(X\).*\n")
        time.sleep(1)
        terminal.type("\x03", r"Stopped.*\?-")
        rules.write_text(RULES + "pet(cat).")
        terminal.type("pet(cat)\r", r"Read the rule files again.*1 answer.*\?-")
        terminal.type("\x04", "")
        assert terminal.process.wait(30) == 0
    finally:
        terminal.process.kill()
    assert "+pet(cat)" in (tmp_path / "cache" / "shell-history").read_text()
