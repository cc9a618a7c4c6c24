"""What `pyreason why-not` adds to `pyreason ask` of the same goal, against a cold `ask`, on the ConceptNet KB."""

import json

from inputs import conceptnet_kb
from measuring import PYREASON, parse_arguments, run_command

REPEATS = 5
CLOSURE = """\
0.9::is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).
edible(X) :- is_a(X, food), \\+ has_property(X, poisonous).
"""
QUESTIONS = [
    ("conceptnet", "flies(hammer)"),
    ("conceptnet", "found_in(whale, desert)"),
    ("conceptnet", "leads_to(reading, fire)"),
    ("conceptnet", "good_for(spoon, 'cut steak')"),
    ("conceptnet", "kind_of(dgo, X)"),
    ("conceptnet", "has_a(X, 'three heads'), found_in(X, kitchen)"),
    ("conceptnet", "used_for(hammer, ~'pulling out a tooth')"),
    ("closure", "is_a(dog, 'cut steak')"),
    ("closure", "edible('cut steak')"),
]


def main():
    arguments = parse_arguments(__doc__)
    kb, closure = conceptnet_kb(arguments), arguments.work / "why_not.pl"
    closure.write_text(CLOSURE)
    cold = run_command(PYREASON, "ask", "is_a(dog, Y), is_a(Y, Z)", "--kb", kb, repeats=REPEATS).seconds
    print(f"a cold two-hop ask: {cold:.3f} s")
    for rules, goal in QUESTIONS:
        words = (goal, "--kb", kb, "-r", closure if rules == "closure" else rules, "--format", "json")
        asked = run_command(PYREASON, "ask", *words, repeats=REPEATS)
        explained = run_command(PYREASON, "why-not", *words, repeats=REPEATS)
        report, added = json.loads(explained.stdout), explained.seconds - asked.seconds
        assert report["holds"] is False and report["missing_facts"], goal
        times = f"ask {asked.seconds:.3f} s, why-not {explained.seconds:.3f} s"
        print(f"{goal} ({rules}): {times}, which adds {added / cold:.2f} of a cold ask")


if __name__ == "__main__":
    main()
