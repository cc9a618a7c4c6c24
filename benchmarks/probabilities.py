"""Exact probabilities from a cold process, beside ProbLog with its SDD compiler."""

import json
import statistics
import sys
from pathlib import Path

from measuring import PYREASON, parse_arguments, report, run_command
from networks import grid, hidden_markov_model, smokers

PROBLOG = Path(sys.executable).with_name("problog")

NETWORKS = {
    "smokers, 11 people": smokers(11),
    "smokers, 12 people": smokers(12),
    "grid reachability, 7 by 7": grid(7),
    "hidden Markov model, 8 steps": hidden_markov_model(8),
    "hidden Markov model, 10 steps": hidden_markov_model(10),
}
KB_QUESTIONS = {
    "KB, inherited properties": """
        kind(X, K) :- is_a(X, K).
        0.8::kind(X, K) :- is_a(X, P), is_a(P, K).
        0.9::is_usually(X, P) :- kind(X, K), has_property(K, P), \\+ not_has_property(X, P).
        query(is_usually(dog, P)).""",
    "KB, places within three steps": """
        near(X, Y) :- at_location(X, Y).
        0.7::near(X, Z) :- at_location(X, Y), at_location(Y, Z).
        0.5::near(X, W) :- at_location(X, Y), at_location(Y, Z), at_location(Z, W).
        query(near(fork, Place)).""",
}


def compared(name, work, text, options=(), facts=""):
    """ProbLog's time over ours. `facts` is for ProbLog what `options` name for pyreason."""
    ours, theirs = work / "probabilities.pl", work / "probabilities.problog.pl"
    ours.write_text(text)
    theirs.write_text(facts + text)
    our_run = run_command(PYREASON, "ask", "-r", ours, *options, "--format", "json", repeats=3)
    their_run = run_command(PROBLOG, "-k", "sdd", theirs)
    report(name, our_run.seconds, "problog", their_run.seconds)

    answers = json.loads(our_run.stdout)["answers"]
    found = {answer["goal"].replace(" ", ""): answer["score"] for answer in answers if answer["bounds"] is None}
    expected = dict(line.replace(" ", "").split(":\t") for line in their_run.stdout.splitlines())
    if any(abs(found.get(goal, 0) - float(expected.get(goal, 0))) > 1e-7 for goal in found | expected):
        raise SystemExit("problog gives other answers")
    return their_run.seconds / our_run.seconds


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    work = arguments.work
    ratios = [compared(name, work, text) for name, text in NETWORKS.items()]

    kb, exported = work / "conceptnet100k", work / "conceptnet100k.problog.pl"
    run_command(PYREASON, "kb", "import", *(arguments.data / "kg/conceptnet100k").glob("train*"), "--kb", kb)
    run_command(PYREASON, "kb", "export", "--kb", kb, "--format", "problog", "-o", exported)
    ratios += [compared(name, work, text, ("--kb", kb), exported.read_text()) for name, text in KB_QUESTIONS.items()]
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}")
