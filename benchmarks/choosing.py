"""The search for links at the default depth, against the same search in plain networkx; and its pace among hubs."""

import math
import random
import time

import networkx
import numpy as np
from inputs import conceptnet_kb, large_kb
from measuring import parse_arguments, report

from pyreason import ChoiceSettings, Reasoner
from pyreason.abduction.paths import WIDTH
from pyreason.tasks.question_files import read_questions

QUESTIONS = 200


def cpu_time(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def known(mentions):
    return mentions.nodes[mentions.nodes >= 0]


def our_search(search, grounding):
    """The gain of the best path through one cue, for each concept of the evidence and each of a choice."""
    parts = [known(choice) for choice in grounding.choices]
    groups = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return search.between(known(grounding.evidence), np.concatenate(parts), groups, ChoiceSettings.depth).gains.ravel()


def plain_search(graph, costs, grounding):
    lefts, choices = known(grounding.evidence).tolist(), [known(choice).tolist() for choice in grounding.choices]
    steps = {}
    for node in set(lefts).union(*choices):
        gains = {cue: bond["gain"] - costs[cue] for cue, bond in graph[node].items() if len(graph[cue]) > 1}
        steps[node] = dict(sorted(gains.items(), key=lambda step: (-step[1], step[0]))[:WIDTH])
    best = []
    for left in lefts:
        for rights in choices:
            grounded = {*lefts, *rights}
            for right in rights:
                cues = () if left == right else (steps[left].keys() & steps[right].keys()) - grounded
                best.append(max((steps[left][cue] + steps[right][cue] + costs[cue] for cue in cues), default=-math.inf))
    return best


def prepared(kb, questions):
    seconds, interpreter = cpu_time(lambda: Reasoner(kb=kb).chooser().interpreter)
    print(f"{kb.name}: proving and indexing the bonds takes {seconds:.1f} s")
    return interpreter.linker, interpreter.finder.ground(questions)


def main():
    arguments = parse_arguments(__doc__)
    everything = read_questions(arguments.data / "tasks/hellaswag/hellaswag_val.jsonl.gz")
    questions = random.Random(0).sample(everything, QUESTIONS)

    linker, groundings = prepared(conceptnet_kb(arguments), questions)
    graph, costs = networkx.Graph(), linker.cue_costs.tolist()
    graph.add_nodes_from(range(len(costs)))
    columns = (column.tolist() for column in (*linker.graph.bonds.ends, linker.bond_gains))
    graph.add_weighted_edges_from(zip(*columns, strict=True), "gain")
    ours, found = cpu_time(lambda: [our_search(linker.search, own) for own in groundings])
    theirs, expected = cpu_time(lambda: [plain_search(graph, costs, own) for own in groundings])
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected))
    report(f"links of {QUESTIONS} HellaSwag questions, CPU time", ours, "networkx", theirs)

    linker, groundings = prepared(large_kb(arguments), questions)
    seconds, _ = cpu_time(lambda: [our_search(linker.search, own) for own in groundings])
    print(f"the same at 3.4 million facts: {seconds:.3f} s")


if __name__ == "__main__":
    main()
