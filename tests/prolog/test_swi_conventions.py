"""What SWI-Prolog's manual allows, and what its start-up does."""

import os
import subprocess
import sys

import pytest

from pyreason import InputError, Reasoner

PATHS = (
    "e(a, b, 1). e(b, c, 5). e(a, c, 9). d(X, Y, N) :- e(X, Y, N). d(X, Y, N) :- d(X, Z, A), e(Z, Y, B), N is A + B."
)


@pytest.mark.parametrize("index", ["_", "+", "index"])
def test_each_spelling_of_a_tables_index(index):
    (answer,) = Reasoner(source=f":- table d({index}, {index}, min).\n{PATHS}").ask("d(a, c, N)")
    assert answer.bindings == {"N": 6}


@pytest.mark.parametrize(
    ("source", "score"),
    [
        (":- dynamic([q/1], [incremental(true)]).\ngo :- \\+ q(_).", 1),
        ("0.25::a. go :- not_exists(a).", 0.75),
        ("0.25::a. word --> [hi], {a}. go :- call_dcg(word, [hi], []).", 0.25),
    ],
)
def test_other_spellings(source, score):
    assert Reasoner(source=source).ask("go")[0].score == pytest.approx(score)


@pytest.mark.parametrize("format", ["text", "json", "turtle", "prolog"])
def test_integers_have_no_limit(format):
    assert "-1" + "0" * 5000 in Reasoner(source="big(X) :- X is -(10**5000).").ask("big(X)").export(format)


def test_undefined_is_not_taken_for_true():
    with pytest.raises(InputError, match="<source>:1: undefined/0 is not supported"):
        Reasoner(source="go :- undefined.").ask("go")


def test_the_users_init_file_changes_nothing(tmp_path):
    folder = tmp_path / ".config/swi-prolog"
    folder.mkdir(parents=True)
    (folder / "init.pl").write_text(":- writeln(hello), set_prolog_flag(prefer_rationals, true).\n")
    script = (
        "import os, pyreason; answers = pyreason.Reasoner(source='n(X) :- X is 3 / 2.').ask('n(X)')\n"
        "print(answers[0].bindings, os.environ['XDG_CONFIG_HOME'])"
    )
    home = {**os.environ, "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(folder.parent)}
    printed = subprocess.run([sys.executable, "-c", script], env=home, capture_output=True, text=True, check=True)
    assert printed.stdout == f"{{'X': 1.5}} {folder.parent}\n"
