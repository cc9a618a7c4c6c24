"""What each export of 1,000 proofs adds to `pyreason ask`, against a cold `ask` on the ConceptNet KB."""

import json
import sys

from inputs import conceptnet_kb
from measuring import PYREASON, parse_arguments, run_command

from pyreason.explain.formats import FORMATS

PROOFS = 1000
REPEATS = 5
RULES = "0.9::linked(X, Z) :- is_a(X, Y), related_to(Y, W), related_to(W, Z).\n"

# A fresh process for each export, so that its imports count, as does building the proofs.
TIMED_EXPORT = """
import sys, time
from pyreason import Reasoner

rules, kb, goal, format, proofs, limit = sys.argv[1:]
answers = Reasoner(rules=[rules], kb=[kb]).ask(goal, proofs=int(proofs), limit=int(limit))
start = time.perf_counter()
size = len(answers.export(format))
print([time.perf_counter() - start, len(answers), size])
"""


def timed_export(*words, repeats=REPEATS):
    runs = [json.loads(run_command(sys.executable, "-c", TIMED_EXPORT, *words).stdout) for _ in range(repeats)]
    return sorted(runs)[repeats // 2]


def main():
    arguments = parse_arguments(__doc__)
    kb, rules = conceptnet_kb(arguments), arguments.work / "exporting.pl"
    rules.write_text(RULES)
    cold = run_command(PYREASON, "ask", "is_a(dog, Y), is_a(Y, Z)", "--kb", kb, repeats=REPEATS).seconds
    print(f"a cold two-hop ask: {cold:.3f} s")
    for format in FORMATS:
        repeats = 1 if format == "svg" else REPEATS
        seconds, count, size = timed_export(rules, kb, "linked(dog, X)", format, 1, PROOFS, repeats=repeats)
        assert count == PROOFS
        print(f"{format}, {count:,} proofs: {seconds:.3f} s, {seconds / cold:.2f} of a cold ask, {size / 1e6:.1f} MB")
    seconds, count, size = timed_export(rules, kb, "related_to(X, Y)", "json", 0, 10**6)
    print(f"json, {count:,} answers without proofs: {seconds:.3f} s, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
