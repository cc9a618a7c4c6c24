"""Two-hop questions on ConceptNet: from a cold process beside ProbLog, and in a batch beside pyswip."""

import json
import random
import sys
from functools import partial
from pathlib import Path

from inputs import conceptnet_kb, large_kb
from measuring import PYREASON, parse_arguments, report, run_command, time_call

from pyreason import Reasoner
from pyreason.language.writing import atom_text

RULE = "found_at(X, Place) :- is_a(X, Kind), at_location(Kind, Place).\n"
GOAL = "found_at(dog, X)"
BATCH = 1000


def exported(arguments, format):
    path = arguments.work / f"conceptnet.{format}.pl"
    run_command(PYREASON, "kb", "export", "--kb", conceptnet_kb(arguments), "--format", format, "-o", path)
    return path


def cold(arguments, rules):
    ask = (PYREASON, "ask", GOAL, "-r", rules, "--kb")
    program = arguments.work / "two_hop.problog.pl"
    program.write_text(exported(arguments, "problog").read_text() + f"{RULE}query({GOAL}).\n")
    large = large_kb(arguments)
    ours, at_scale = (run_command(*ask, kb, repeats=15) for kb in (conceptnet_kb(arguments), large))
    theirs = run_command(Path(sys.executable).with_name("problog"), program)
    report("a cold two-hop question", ours.seconds, "problog", theirs.seconds)
    print(
        f"at 3.4 million facts: {at_scale.seconds / ours.seconds:.2f} times as long, {at_scale.peak_megabytes:.0f} MB"
    )

    listed = json.loads(run_command(*ask, conceptnet_kb(arguments), "--format", "json").stdout)["answers"]
    scores = {answer["goal"].replace(", ", ",", 1): answer["score"] for answer in listed}
    expected = dict(line.strip().rsplit(":\t", 1) for line in theirs.stdout.splitlines())
    if scores.keys() != expected.keys() or any(abs(scores[goal] - float(expected[goal])) > 1e-7 for goal in scores):
        raise SystemExit("problog gives other answers")


def batch(arguments, rules):
    from pyswip import Prolog

    reasoner = Reasoner(rules, conceptnet_kb(arguments))
    kb, rows = reasoner.kb, reasoner.kb.relations["is_a"]
    heads = random.Random(0).sample(kb.heads[rows.start : rows.stop].tolist(), BATCH)
    goals = [f"found_at({atom_text(text)}, X)" for text in kb.symbols.texts(heads)]
    Prolog.consult(exported(arguments, "prolog"))
    Prolog.consult(rules)

    def ask(reads_proofs):
        return [
            {answer.bindings["X"] for answer in answers if not reads_proofs or answer.proofs[0]}
            for answers in reasoner.ask_many(goals)
        ]

    theirs, expected = time_call(lambda: [{row["X"] for row in Prolog.query(goal)} for goal in goals], repeats=5)
    print(f"{BATCH:,} questions, {sum(map(len, expected)):,} answers")
    for label, reads_proofs in [("with probabilities", False), ("with probabilities and every proof read", True)]:
        ours, found = time_call(partial(ask, reads_proofs), repeats=5)
        report(f"  {label}", ours, "pyswip", theirs)
        if found != expected:
            raise SystemExit("pyswip gives other answers")


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    rules = arguments.work / "two_hop.pl"
    rules.write_text(RULE)
    cold(arguments, rules)
    batch(arguments, rules)
