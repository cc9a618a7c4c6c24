"""Pattern theory's energy of bonds and proofs. Lower is better."""

from dataclasses import replace
from typing import TypeVar

from pyreason.arrays import Floats
from pyreason.language.terms import predicate_of
from pyreason.proofs.proof import Proof, Step

_Strength = TypeVar("_Strength", float, Floats)


def is_negative(relation: str) -> bool:
    """Whether it denies something, as `not_capable_of` does."""
    return relation.startswith("not_")


def bond_energy(strength: _Strength, weight: _Strength, denies: bool = False) -> _Strength:
    """`strength` is a fact's probability, which is `tanh` of a ConceptNet weight."""
    return weight * strength * (1 if denies else -1)


def fact_energies(proof: Proof) -> dict[Step, float]:
    """Each distinct fact is one bond, scaled by the weak matches above it; of several uses, the strongest counts."""
    scales, energies = {proof.root: 1.0}, {}
    for step in reversed(proof.steps()):
        scale = scales[step]
        if step.kind == "fact":
            energies[step] = bond_energy(step.probability, scale, is_negative(predicate_of(step.goal).name))
        if step.kind == "weak":
            for match in step.premises[:-1]:
                scale *= match.probability
        for premise in step.premises:
            scales[premise] = max(scale, scales.get(premise, 0))
    return energies


def proof_energy(proof: Proof) -> float:
    return sum(fact_energies(proof).values(), 0.0)


def with_energies(proof: Proof) -> Proof:
    """Scored by its energy, which each fact shows its part of."""
    energies, copies = fact_energies(proof), dict[Step, Step]()
    for step in proof.steps():
        premises = tuple([copies[premise] for premise in step.premises])
        copies[step] = replace(step, premises=premises, energy=energies.get(step))
    return Proof(copies[proof.root], sum(energies.values(), 0.0))
