import gc
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pyreason import Reasoner
from pyreason.errors import InputError

SQUARES = "square(N, S) :- between(1, 3, N), S is N * N.\n"
ENDLESS = {
    "native": "spin(N) :- M is N + 1, spin(M). go :- spin(0).",
    "recording": "0.5::step(_). spin(N) :- step(N), M is N + 1, spin(M). go :- spin(0).",
    "caught": "go :- repeat, catch((between(1, inf, _), fail), _, true), fail.",
    "subquery": "0.5::a. b :- a, between(1, inf, N), N < 0. go :- subquery(b, _).",
    "sleep": "go :- sleep(30).",
    "directive": ":- between(1, inf, N), N < 0. go :- square(_, _).",
}


def values(answers, name="S"):
    return [answer.bindings[name] for answer in answers]


def test_a_query_inside_a_loop_over_anothers_answers():
    reasoner = Reasoner(source=SQUARES)
    nested = [values(reasoner.ask(f"square({answer.bindings['N']}, S)")) for answer in reasoner.ask("square(N, _)")]
    assert nested == [[1], [4], [9]]


def test_a_loop_left_early():
    reasoner = Reasoner(source=SQUARES)
    for _ in range(3):
        assert next(iter(reasoner.ask("square(_, S)"))).bindings == {"S": 1}


def test_worker_threads():
    shared = Reasoner(source=SQUARES)

    def work(number):
        own = Reasoner(source=f"v(S) :- S is {number} + 1.")
        answers = [*shared.ask("square(_, S)"), *own.ask("v(S)")]
        return values(answers), [answer.proofs[0].root.kind for answer in answers]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [([1, 4, 9, number + 1], ["rule"] * 4) for number in range(12)]


def test_two_reasoners_share_nothing():
    source = ":- dynamic seen/1. see(X) :- assertz(seen(X)), nb_setval(last, X), flag(n, N, N + 1).\n"
    first, second = Reasoner(source=source + ":- op(700, xfx, eats)."), Reasoner(source=source)
    first.ask("see(a eats b)")
    assert first.ask("seen(_), nb_getval(last, _), flag(n, 1, 1)").total == 1
    assert second.ask("seen(_) ; nb_current(last, _) ; flag(n, 1, 1)").total == 0
    with pytest.raises(InputError, match="cannot read"):
        second.ask("see(a eats b)")


def test_a_syntax_error_and_then_a_valid_query():
    reasoner = Reasoner(source=SQUARES)
    with pytest.raises(InputError, match="syntax error"):
        reasoner.ask("square(2, S")
    with pytest.raises(InputError, match="not sufficiently instantiated"):
        reasoner.ask("S is _ + 1")
    assert values(reasoner.ask("square(2, S)")) == [4]


def test_proofs_can_be_read_after_the_reasoner_has_gone():
    with Reasoner(source=SQUARES + ":- table r/1. r(X) :- square(X, _).") as reasoner:
        answers = reasoner.ask("r(S), 3 is S + 1")
    del reasoner
    gc.collect()
    assert [step.kind for step in answers[0].proofs[0].steps()].count("rule") == 2


def test_no_thread_outlives_its_answers():
    reasoner = Reasoner(source=SQUARES, unsafe=True)

    def thread_count():
        gc.collect()
        return reasoner.ask("aggregate_all(count, thread_property(_, id(_)), S)", proofs=0)[0].bindings["S"]

    before = thread_count()
    for _ in range(5):
        assert reasoner.ask("square(2, S)")[0].proofs
    assert thread_count() == before


@pytest.mark.parametrize("name", ENDLESS)
def test_the_time_budget_holds(name):
    reasoner, start = Reasoner(source=SQUARES + ENDLESS[name]), time.monotonic()
    answers = reasoner.ask("go", timeout=0.3)
    assert not answers.complete
    assert time.monotonic() - start < 15


@pytest.mark.parametrize(
    "source",
    [
        "go :- grow([]). grow(L) :- length(L, _) -> numlist(1, 9999, M), grow([M|L]), true.",
        "go :- length(L, 9999), between(1, inf, N), assertz(kept(N, L)), fail.",
        "0.5::c. n(0) :- c. n(Y) :- n(X), Y is X + 1. go :- n(_).",
    ],
)
def test_the_memory_budget_holds(source):
    answers = Reasoner(source=source).ask("go", memory=16, proofs=0)
    assert "the memory budget of 16 MB ran out" in str(answers)


@pytest.mark.parametrize("weight", ["", "0.5::"])
def test_endless_answers_stop_at_the_budget_with_exit_3(cli, tmp_path, weight):
    (tmp_path / "n.pl").write_text(f"{weight}n(0). n(Y) :- n(X), Y is X+1.")
    result = cli("ask", "n(X)", "-r", tmp_path / "n.pl", "--timeout", 0.3, "--proofs", 0)
    assert result.exit_code == 3
    assert "n(2)" in result.stdout
    assert "the time budget of 0.3 s ran out" in result.stdout + result.stderr


@pytest.mark.parametrize("name", ["native", "recording", "caught", "subquery", "sleep"])
def test_ctrl_c_stops_at_once_and_leaves_the_reasoner_usable(name):
    reasoner, sent = Reasoner(source=SQUARES + ENDLESS[name]), []
    assert reasoner.ask("square(_, _)").total == 3
    threading.Timer(0.3, lambda: (sent.append(time.monotonic()), signal.raise_signal(signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        reasoner.ask("go")
    assert time.monotonic() - sent[0] < 1
    assert values(reasoner.ask("square(_, S)")) == [1, 4, 9]


def test_a_datalog_question_loads_no_grounder():
    script = (
        "import sys, pyreason; pyreason.Reasoner(source='p(a). q(X) :- p(X).').ask('q(X)');"
        "sys.exit('pyreason.engine.prolog.grounder' in sys.modules or 'problog' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
