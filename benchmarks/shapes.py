"""Rule shapes beyond closures and joins, on the ConceptNet KB and the large KB, beside SWI-Prolog's tabling.

Each is a cold process. pyreason gives probabilities; SWI-Prolog consults the exported KB and counts the answers.
"""

from typing import NamedTuple

from inputs import conceptnet_kb, large_kb
from measuring import PYREASON, parse_arguments, report, run_command

LEARNED_RULES = 5000
POSSIBLY = "possibly(Goal) :- distinct(Goal)."


class Shape(NamedTuple):
    name: str
    goal: str
    rules: str
    tabled: str = ""


SHAPES = [
    Shape(
        "non-linear recursion",
        "within(wheel, Y)",
        "within(X, Y) :- part_of(X, Y).\nwithin(X, Z) :- within(X, Y), within(Y, Z).",
        "within/2",
    ),
    Shape("a join through hubs", "peer(dog, Y)", "peer(X, Y) :- is_a(X, K), is_a(Y, K), X \\== Y."),
    Shape(
        "triangles", "triangle(X, Y, Z)", "triangle(X, Y, Z) :- related_to(X, Y), related_to(Y, Z), related_to(X, Z)."
    ),
    Shape("negation", "unplaced(X)", "placed(X) :- at_location(X, _).\nunplaced(X) :- is_a(X, _), \\+ placed(X)."),
    Shape(
        "Prolog reading stored facts in a loop",
        "busy(X)",
        "busy(X) :- possibly(at_location(X, _)), aggregate_all(count, possibly(related_to(X, _)), N), N > 20.",
    ),
    Shape(
        "for all",
        "all_placed(K)",
        "all_placed(K) :- is_a(_, K), \\+ (is_a(X, K), \\+ at_location(X, _)).",
    ),
    Shape(
        "Prolog calling Datalog in a loop",
        "nowhere(X)",
        "placed(X) :- at_location(X, _).\n"
        "nowhere(X) :- possibly(used_for(X, _)), atom_length(X, N), N > 3, \\+ possibly(placed(X)).",
    ),
]


def learned_shape(arguments):
    rules = arguments.work / "learned.pl"
    if not rules.exists():
        options = ("--seconds", 20, "--max-rules", LEARNED_RULES, "--no-defaults")
        run_command(PYREASON, "learn", "--kb", conceptnet_kb(arguments), *options, "-o", rules)
    return Shape(f"{LEARNED_RULES:,} learned rules", "at_location(dog, X)", rules.read_text())


def ours(arguments, shape, kb):
    rules = arguments.work / "shape.pl"
    rules.write_text(f"{shape.rules}\n")
    return run_command(PYREASON, "ask", shape.goal, "-r", rules, "--kb", kb, "--count")


def theirs(arguments, shape, facts):
    rules = arguments.work / "shape.swipl.pl"
    rules.write_text(f":- table {shape.tabled}.\n" * bool(shape.tabled) + f"{shape.rules}\n{POSSIBLY}\n")
    count = f"aggregate_all(count, distinct({shape.goal}), N), writeln(N)"
    return run_command("swipl", "-g", count, "-t", "halt", facts, rules)


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    facts = arguments.work / "conceptnet.prolog.pl"
    run_command(PYREASON, "kb", "export", "--kb", conceptnet_kb(arguments), "--format", "prolog", "-o", facts)
    for shape in [*SHAPES, learned_shape(arguments)]:
        usual, large = (ours(arguments, shape, kb(arguments)) for kb in (conceptnet_kb, large_kb))
        if shape in SHAPES:
            peer = theirs(arguments, shape, facts)
            report(shape.name, usual.seconds, "swipl", peer.seconds)
            print(f"  swipl has {int(peer.stdout):,} answers")
        else:
            print(f"{shape.name}: pyreason {usual.seconds:.3f} s")
        for size, run in [("ConceptNet KB", usual), ("large KB", large)]:
            print(f"  {size}: {int(run.stdout):,} answers, {run.seconds:.2f} s, {run.peak_megabytes:.0f} MB")
