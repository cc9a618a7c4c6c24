import subprocess
import sys
from pathlib import Path

import pytest
from comparing import by_problog
from random_programs import DECLARED_MATCHES_ONLY

from pyreason import Reasoner


@pytest.mark.parametrize(
    ("source", "goal"),
    [
        (r"0.5::p('dog''s bowl'). 0.4::p('a\\'). 0.3::p('piñata'). 0.2::p('50%'). 0.1::p([]). 0.6::p('X').", "p(X)"),
        ("0.5::p(1). 0.4::p(1.0). 0.3::p(-2). 0.2::p('1'). 0.1::p(\"text\"). 0.7::p([a, f(b)]).", "p(X)"),
        ("0.5::a(1). 0.4::a(2). 0.3::b(1).", "a(X), \\+ b(X)"),
        ("0.5::a. 0.4::b.", "a ; b"),
        ("0.5::'two words'(a). 0.4::'Upper'(a). q(X) :- 'two words'(X), 'Upper'(X).", "q(X)"),
        ("0.5::f. 0.5::f. 0.5::g. f :- g.", "f"),
        ("0.00000001::a. q :- a.", "q"),
        ("p(1). p(2). 0.5::e(1). 0.2::a(X); 0.7::b(X) :- p(X), (e(X) ; true). q :- a(_), b(_).", "q"),
        ("0.5::a(1). 0.5::a(2). n(N) :- findall(X, a(X), L), length(L, N).", "n(N)"),
        ("0.5::h(0). 0.9::h(N) :- N > 0, M is N - 1, h(M).", "h(3)"),
    ],
)
def test_problog_gives_our_numbers(source, goal):
    reasoner = Reasoner(source=source)
    ours = sorted(answer.score for answer in reasoner.ask(goal))
    assert sorted(by_problog(reasoner.ground_program(goal)).values()) == pytest.approx(ours)


def test_only_what_the_question_needs_is_written():
    source = ":- match(sofa, couch, 0.75). 0.8::soft(couch). 0.5::soft(7). 0.3::other. 0.9::q :- soft(~sofa)."
    text = Reasoner(source=source, matching=DECLARED_MATCHES_ONLY).ground_program("q")
    assert "0.75::match(sofa, couch)." in text
    assert "other" not in text and "soft(7)" not in text and "$" not in text
    assert by_problog(text) == {"q": pytest.approx(0.54)}


def test_stock_problog_loads_it_without_a_warning(cli, tmp_path):
    path = tmp_path / "ground.pl"
    question = ["ask", "capable_of(robin, X)", "--evidence", "\\+ is_a(dog, pet)"]
    assert cli(*question, "--format", "problog", "-o", path).exit_code == 0
    ran = subprocess.run([Path(sys.executable).with_name("problog"), path], capture_output=True, text=True, check=True)
    ours = sorted(answer.score for answer in Reasoner().ask(question[1], evidence=question[3]))
    assert ours and ran.stderr == ""
    assert sorted(float(line.split("\t")[1]) for line in ran.stdout.splitlines()) == pytest.approx(ours)
