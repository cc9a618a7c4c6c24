"""Small knowledge bases with rules planted in them."""

import random

from pyreason.kb.importing import import_files


def write_table(path, facts):
    path.write_text("".join("\t".join(map(str, fact)) + "\n" for fact in facts), encoding="utf-8")
    return path


def imported(folder, facts):
    import_files([write_table(folder / "train.tsv", facts)], folder / "kb")
    return folder / "kb"


def families(count=40, seed=0):
    """Three generations each. Spouses are mutual, grandparents follow from parents, and `greets` is noise."""
    chance, facts = random.Random(seed), []
    for number in range(count):
        elder, partner, parent, child, sibling = (f"{role} {number}" for role in ("ann", "bo", "cy", "di", "ed"))
        facts += [(elder, "spouse", partner), (partner, "spouse", elder)]
        facts += [(elder, "parent", parent), (parent, "parent", child), (parent, "parent", sibling)]
        facts += [(elder, "grandparent", child), (elder, "grandparent", sibling)]
        town, tongue = ("O'Fallon", "english") if number % 2 else ("São Paulo", "portuguese")
        facts += [(parent, "lives_in", town), (parent, "speaks", tongue)]
        facts += [(child, "greets", f"ed {chance.randrange(count)}")]
    return facts


def split(facts, share=0.1, seed=0):
    shuffled = random.Random(seed).sample(facts, len(facts))
    return shuffled[int(share * len(facts)) :], shuffled[: int(share * len(facts))]


def tangle(seed, nodes=12, count=110, weighted=False):
    """A dense random graph, with loops, in which chains have many groundings."""
    chance = random.Random(seed)
    facts = {(f"n{chance.randrange(nodes)}", chance.choice("pqr"), f"n{chance.randrange(nodes)}") for _ in range(count)}
    return [(*fact, round(chance.uniform(0.3, 1), 2)) if weighted else fact for fact in sorted(facts)]
