"""The stored facts of a predicate, wherever they come from, as one relation."""

from collections.abc import Sequence

import numpy as np

from pyreason.arrays import row_ranks
from pyreason.engine.columnar.rows import AtomRows, KnowledgeBaseRows
from pyreason.engine.datalog.reasons import ByLastPremise
from pyreason.engine.datalog.relations import Call, Relation, Rule, fresh_variables
from pyreason.language.program import Clause
from pyreason.language.terms import Predicate, arguments
from pyreason.proofs.constants import Constants
from pyreason.proofs.facts import StoredFacts


def lookup_relation(
    predicate: Predicate, plain_facts: Sequence[Clause], facts: StoredFacts, constants: Constants
) -> Relation:
    """Read in place where no fact stands twice; otherwise rules gather the facts, so that each atom is one row."""
    name, arity = predicate
    sources: list[AtomRows] = []
    has_repeats = False
    if arity == 2 and name in facts.kb.relations:
        sources.append(KnowledgeBaseRows(facts.kb, name))
    if plain_facts or not sources:
        values = zip(*(arguments(clause.head) for clause in plain_facts), strict=True) if plain_facts else [()] * arity
        columns = [constants.ids_of(column) for column in values]
        rows = AtomRows(arity + 1)
        rows.append([*columns, np.array([facts.node_of(clause) for clause in plain_facts], np.int32)], len(plain_facts))
        sources.append(rows)
        has_repeats = len(row_ranks(columns, rows.count)[1]) < rows.count
    parts = [Relation(name, arity, stored=rows, is_lookup=True) for rows in sources]
    if len(parts) == 1 and not has_repeats:
        return parts[0]
    return Relation(f"$stored {name}", arity, [copying_rule(part) for part in parts].copy, is_lookup=True)


def copying_rule(source: Relation) -> Rule:
    args = fresh_variables(source.arity, "copied")
    return Rule(args, (Call(source, args),), ByLastPremise())
