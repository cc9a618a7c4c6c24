"""Seeded random programs: pyreason against ProbLog, against every world, and against itself.

ProbLog's grounder can go wrong, as on a call that repeats a variable. Where it gives another answer or none, it is
asked again with the program ground by brute force. The exit status is 1 if any check found a fault.
"""

import argparse
import signal
import sys
from collections import Counter
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/probability")]

import brute_force
from comparing import OnlyBounds, agree, by_problog, by_pyreason, unsound_bounds
from random_programs import random_program
from tqdm import tqdm

MOST_GROUND_RULES = 60
"""Both systems take minutes on some larger programs."""
PROBLOG_SECONDS = 3


def problog_or_error(source):
    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, PROBLOG_SECONDS)
    try:
        return by_problog(source)
    except Exception as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def outcomes(program):
    reasoner = program.reasoner()
    theirs = problog_or_error(program.without_marks().source)
    try:
        ours, through_prolog = by_pyreason(reasoner), by_pyreason(reasoner, force_prolog=True)
    except OnlyBounds:
        yield "neither system is exact in time" if isinstance(theirs, Exception) else "FAULT: only ProbLog is exact"
        return
    yield "the two grounders: agree" if agree(ours, through_prolog) else "FAULT: the two grounders differ"

    with suppress(brute_force.TooLarge):
        is_right = agree(ours, brute_force.probabilities(program))
        yield "every world: agrees" if is_right else "FAULT: every world gives another answer"

    if not isinstance(theirs, Exception) and agree(ours, theirs):
        yield "ProbLog: agrees"
    else:
        first = f"ends in {type(theirs).__name__}" if isinstance(theirs, Exception) else "differs"
        again = problog_or_error(brute_force.ground_source(program))
        if not isinstance(again, Exception) and agree(ours, again):
            yield f"ProbLog: {first}, and agrees once the program is ground"
        elif isinstance(theirs, Exception) and isinstance(again, Exception):
            yield f"ProbLog: {first}"
        else:
            yield "FAULT: ProbLog gives another answer"

    if ours is not None:
        yield "FAULT: unsound bounds" if unsound_bounds(reasoner, ours) else "bounds: hold the exact value"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeded = ((seed, random_program(seed)) for seed in count(arguments.first_seed))
    small = (pair for pair in seeded if len(brute_force.ground_rules(pair[1])) <= MOST_GROUND_RULES)
    tally = Counter()
    for seed, program in tqdm(islice(small, arguments.programs), total=arguments.programs, disable=None):
        for outcome in outcomes(program):
            tally[outcome] += 1
            if "FAULT" in outcome or "differs" in outcome:
                tqdm.write(f"seed {seed}: {outcome}")
    print("\n".join(f"{number:6,}  {outcome}" for outcome, number in sorted(tally.items())))
    sys.exit(any("FAULT" in outcome for outcome in tally))
