"""The search and the optimiser, against networkx's simple paths and every configuration of them."""

import math
import random
from itertools import combinations, pairwise, product

import networkx
import numpy as np
import pytest

from pyreason import ChoiceSettings, InputError, Reasoner
from pyreason.abduction.bonds import BondGraph
from pyreason.abduction.concepts import Mentions
from pyreason.abduction.links import CUE_DISCOUNT, OPEN_BOND_ENERGY, Linker
from pyreason.abduction.paths import WIDTH


def bond_graph(source):
    return BondGraph(Reasoner(source=source)._theory)


def mentions(graph, names, dependencies=()):
    pairs = {(graph.find(left), graph.find(right)) for left, right in dependencies}
    return Mentions(list(names), np.array([graph.find(name) for name in names]), pairs)


def random_case(seed):
    rng = random.Random(seed)
    plain = networkx.relabel_nodes(networkx.gnm_random_graph(9, 11, seed), "n{}".format)
    networkx.set_edge_attributes(plain, {edge: rng.randint(1, 99) / 100 for edge in plain.edges}, "strength")
    grounded = rng.sample([node for node in plain if plain.degree[node]], 4)
    clash = frozenset(rng.sample(grounded, 2))
    facts = [f"{strength}::is_a({left}, {right})." for left, right, strength in plain.edges.data("strength")]
    return plain, grounded, clash, bond_graph("\n".join([*facts, "0.6::not_desires({}, {}).".format(*sorted(clash))]))


def cue_paths(plain, left, right, grounded, depth):
    paths = networkx.all_simple_paths(plain, left, right, depth + 1)
    return [path for path in paths if len(path) > 2 and not set(path[1:-1]) & set(grounded)]


def strengths(plain, path):
    return [plain.edges[edge]["strength"] for edge in pairwise(path)]


def check_steps(linker, links):
    steps = linker.steps(links)
    assert sum(step.energy for step in steps) == pytest.approx(links.energies.sum())
    for step in steps:
        assert sum(part.energy or 0 for part in step.premises) == pytest.approx(step.energy)
        assert all(part.energy >= -1e-12 for part in step.premises if part.kind == "ungrounded")


@pytest.mark.parametrize("seed", range(25))
def test_the_papers_configuration_is_the_lowest_of_all(seed):
    plain, grounded, clash, graph = random_case(seed)
    dependency = grounded[1:3]
    evidence, choice = mentions(graph, grounded[:2]), mentions(graph, grounded[2:], [dependency])
    for depth in range(6):
        options = []
        for left, right in combinations(grounded, 2):
            weight = 1 if {left, right} == set(dependency) else 0.5
            direct = [-weight * plain.edges[left, right]["strength"]] if plain.has_edge(left, right) else []
            direct += [weight * 0.6] * ({left, right} == clash)
            through_cues = [
                OPEN_BOND_ENERGY * sum(plain.degree[cue] - 2 for cue in path[1:-1]) - sum(strengths(plain, path)) / 2
                for path in cue_paths(plain, left, right, grounded, depth)
            ]
            options.append([sum(direct)] if direct else [0, *through_cues])
        linker = Linker(graph, ChoiceSettings(scoring="paper", depth=depth))
        links = linker.all_pairs(evidence, choice)
        assert links.energies.sum() == pytest.approx(min(map(sum, product(*options))))
        check_steps(linker, links)


@pytest.mark.parametrize("seed", range(25))
def test_by_default_each_given_concept_takes_its_strongest_link(seed):
    plain, grounded, clash, graph = random_case(seed)
    given, shares, choices = grounded[:2], np.array([0.7, 0.3]), [grounded[2:], grounded[3:]]
    for depth in range(6):
        linker = Linker(graph, ChoiceSettings(depth=depth))
        hypotheses, saliences = [mentions(graph, own) for own in choices], [np.ones(len(own)) for own in choices]
        found = linker.strongest(mentions(graph, given), hypotheses, shares, saliences)
        for own, links in zip(choices, found, strict=True):
            expected = 0
            for left, share in zip(given, shares, strict=True):
                values = [plain.edges[left, right]["strength"] for right in own if plain.has_edge(left, right)]
                values += [
                    math.prod(strengths(plain, path) + [CUE_DISCOUNT / plain.degree[cue] ** 0.5 for cue in path[1:-1]])
                    for right in own
                    if not plain.has_edge(left, right) and {left, right} != clash
                    for path in cue_paths(plain, left, right, given + own, depth)
                ]
                expected += share / 2 * (0.6 * sum({left, right} == clash for right in own) - max(values, default=0))
            assert links.energies.sum() == pytest.approx(expected)
            check_steps(linker, links)


def test_a_hub_takes_only_its_best_steps_and_keeps_its_direct_bonds():
    spokes = [f"{0.9 - n / 10_000}::is_a(s{n}, hub). is_a(s{n}, end{n})." for n in range(2 * WIDTH)]
    graph = bond_graph("\n".join(spokes))
    names = ["end0", f"end{2 * WIDTH - 1}", f"s{2 * WIDTH - 2}"]
    choices = [mentions(graph, [name]) for name in names]
    found = Linker(graph, ChoiceSettings()).strongest(mentions(graph, ["hub"]), choices, np.ones(1), [np.ones(1)] * 3)
    assert [len(links.energies) for links in found] == [1, 0, 1]


def test_a_users_bond_rules_replace_the_stock_ones():
    graph = bond_graph("is_a(a, b). 0.8::has_a(b, c). 0.5::bond(X, Z) :- is_a(X, Y), has_a(Y, Z).")
    assert graph.bonds.strengths.tolist() == [0.4]
    assert [premise.goal.name for premise in graph.proof(graph.bonds, 0).premises] == ["is_a", "has_a"]


def test_bond_rules_outside_datalog_are_refused():
    with pytest.raises(InputError, match="must be Datalog"):
        bond_graph("bond(X, Y) :- member(X-Y, [a-b]), !.")
