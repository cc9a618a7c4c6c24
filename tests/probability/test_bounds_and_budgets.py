import json
import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx
import psutil
import pytest
from comparing import problem_of

from pyreason import Reasoner
from pyreason.budget import Budget
from pyreason.engine.grounding import Request, ground
from pyreason.language.terms import Compound
from pyreason.proofs.probability import probabilities
from pyreason.proofs.probability.attempts import Attempts
from pyreason.proofs.probability.dissociation import dissociated_lows

P_0_1 = Compound("p", (0, 1))
TRANSITIVE = "p(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), p(Y, Z).\n"


def tangle(nodes, edges):
    """Too dense to compile."""
    rng = random.Random(0)
    return {pair: rng.choice([0.2, 0.4, 0.6]) for pair in networkx.gnm_random_graph(nodes, edges, 0, True).edges}


def text(edges, rules=TRANSITIVE):
    return "".join(f"{weight}::e({x}, {y}).\n" for (x, y), weight in edges.items()) + rules


def sampled(edges, samples):
    """How often 0 reaches each other node."""
    rng, reached = random.Random(0), dict.fromkeys((y for _, y in edges), 0)
    for _ in range(samples):
        world = networkx.DiGraph([pair for pair, weight in edges.items() if rng.random() < weight])
        for node in networkx.descendants(world, 0) if 0 in world else ():
            reached[node] += 1 / samples
    return reached


def test_hundreds_of_cyclic_edges_give_bounds_around_the_sampled_value():
    edges = tangle(200, 800)
    answers, shares = list(Reasoner(source=text(edges)).ask("p(0, X), X \\== 0")), sampled(edges, 1000)
    assert len(answers) > 150 and sum(answer.bounds is not None for answer in answers) > 150
    for answer in answers:
        low, high = answer.bounds or (answer.score, answer.score)
        assert answer.proofs[0].score * (1 - 1e-12) <= low == answer.score
        assert low - 0.06 < shares[answer.bindings["X"]] < high + 0.06


def test_bounds_tighten_with_work():
    _, problem = problem_of(Reasoner(source=text(tangle(200, 800)) + "query(p(0, 1))."))

    def bounds(nodes):
        _, lows, highs = zip(*Attempts(problem).narrowing(problem.roots.tolist(), problem.scores, nodes), strict=True)
        return max(lows), min(highs)

    hasty, patient = bounds(1), bounds(100_000)
    assert hasty[0] < patient[0] < patient[1] < hasty[1]


def test_a_low_bound_counts_every_proof_of_a_three_hop_question():
    layer = [(x, y) for x in range(1, 9) for y in range(11, 19)]
    edges = dict.fromkeys([*layer, *((0, x) for x, _ in layer), *((y, 20) for _, y in layer)], 0.4)
    _, problem = problem_of(Reasoner(source=text(edges, "q :- e(0, X), e(X, Y), e(Y, 20). query(q).")))
    (low,) = dissociated_lows(problem.read_once, problem.roots)
    assert 0.4**3 * 4 < low < sampled(edges, 300)[20]


def test_bounds_on_every_answer_are_complete(cli, tmp_path):
    (tmp_path / "tangle.pl").write_text(text(tangle(60, 300)))
    result = cli("ask", "p(0, 1)", "-r", tmp_path / "tangle.pl", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["complete"]) == (0, True)
    assert report["answers"][0]["score"] == report["answers"][0]["bounds"][0] < report["answers"][0]["bounds"][1]


def test_a_low_bound_is_at_least_the_best_proof_under_disjunctions_too():
    edges = "".join(f"0.3::e({x}, {y}); 0.6::e({y}, {x}).\n" for x, y in tangle(200, 800))
    answers = list(Reasoner(source=edges + TRANSITIVE).ask("p(0, X), X \\== 0"))
    assert len(answers) > 150
    assert all(answer.bounds and answer.proofs[0].score * (1 - 1e-12) <= answer.score for answer in answers)


def test_a_program_too_large_for_the_memory_budget_is_bounded_by_its_best_proofs():
    grounded = ground(Reasoner(source=text(tangle(9, 30)))._theory, Request([P_0_1], "prob", False, (), 0), Budget())
    (exact,), _ = probabilities(grounded.best, grounded.nodes, (), Budget())
    (low,), (high,) = probabilities(grounded.best, grounded.nodes, (), Budget(megabytes=0.001))
    assert grounded.best.score(grounded.nodes.item()) == low < exact < high


def test_an_answer_that_is_evidence_is_exact_however_hard_the_rest():
    reasoner = Reasoner(source=text(tangle(60, 300)))
    (answer,) = reasoner.ask("p(0, 1)", evidence=["p(0, 1)"])
    assert (answer.score, answer.bounds) == (1, None)


def test_influence_on_a_hard_answer_is_marked_as_bounds():
    (answer,) = Reasoner(source=text(tangle(200, 800))).ask("p(0, 1)", influence=True)
    assert answer.influences and not any(each.exact for each in answer.influences)


def test_compiling_stays_within_the_memory_budget():
    reasoner, process, peak, done = Reasoner(source=text(tangle(30, 150))), psutil.Process(), [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            try:
                peak.append(sum(child.memory_full_info().uss for child in process.children()))
            except psutil.NoSuchProcess:
                continue

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        (answer,) = reasoner.ask("p(0, 1)", memory=60)
    finally:
        done.set()
        watcher.join()
    assert answer.bounds and 0 < max(peak) < 400 * 2**20


def test_a_worker_thread_can_compile():
    reasoner = Reasoner(source=text(tangle(10, 28)))
    with ThreadPoolExecutor() as pool:
        (answer,) = pool.submit(reasoner.ask, "p(0, 1)").result()
    assert (answer.bounds, answer.score) == (None, pytest.approx(reasoner.ask("p(0, 1)")[0].score))


def test_ctrl_c_during_a_fork_leaves_no_process(monkeypatch):
    def interrupted_fork(fork=os.fork):
        if process := fork():
            signal.raise_signal(signal.SIGINT)
        return process

    reasoner, before = Reasoner(source=text(tangle(30, 150))), psutil.Process().children()
    monkeypatch.setattr(os, "fork", interrupted_fork)
    with pytest.raises(KeyboardInterrupt):
        reasoner.ask("p(0, 1)")
    assert psutil.Process().children() == before


def test_ctrl_c_stops_compiling_and_leaves_the_reasoner_usable():
    reasoner, before = Reasoner(source=text(tangle(30, 150))), psutil.Process().children()
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        reasoner.ask("p(0, 1)", timeout=600)
    assert psutil.Process().children() == before
    assert reasoner.ask("e(0, X)").total > 0
