"""The ground program behind some answers, as text for ProbLog."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

from problog.engine import DefaultEngine

from pyreason.kb.writers import problog_annotation, problog_atom
from pyreason.language.terms import Compound, Term, Var, arguments, make_term, map_leaves, operands, predicate_of
from pyreason.language.writing import term_text
from pyreason.proofs.derivations import Derivation, Derivations, is_helper
from pyreason.proofs.graph import ALWAYS, ProofGraph

_DIRECTIVES = frozenset({"query/1", "evidence/1", "evidence/2", "not/1"})


def problog_text(graph: ProofGraph, answers: Sequence[tuple[Term, int]], evidence: Sequence[tuple[int, bool]]) -> str:
    """An answer is queried under its own name, less any `~`; one that is not a plain goal, as `answer(Goal, ...)`."""
    writer = _Writer(graph)
    queries = dict.fromkeys(writer.answer(goal, node) for goal, node in answers)
    observations = [f"evidence({writer.name(node)}, {str(holds).lower()})." for node, holds in evidence]
    sections = [list(writer.clauses()), observations, [f"query({name})." for name in queries]]
    return "\n".join("".join(f"{line}\n" for line in lines) for lines in sections if lines)


class _Writer:
    def __init__(self, graph: ProofGraph) -> None:
        self._graph = graph
        self._derivations = Derivations(graph)
        self._reserved = _DIRECTIVES | DefaultEngine().get_builtins().keys()
        self._names: dict[int, str] = {}
        self._named: list[int] = []
        self._taken: set[str] = set()
        self._answers: dict[str, str] = {}
        self._synonyms: list[str] = []

    def answer(self, goal: Term, node: int) -> str:
        """Answers must be named before any other atom is."""
        asked = term_text(goal)
        if asked not in self._answers:
            plain = _without_marks(goal)
            if not self._is_definable(plain):
                plain = Compound("answer", tuple(operands(plain, ",")))
            self._answers[asked] = name = self._unique(plain)
            if (node := self._behind_relays(node)) in self._names:
                self._synonyms.append(f"{name} :- {self._names[node]}.")
            else:
                self._names[node] = name
                self._named.append(node)
        return self._answers[asked]

    def name(self, node: int) -> str:
        node = self._behind_relays(node)
        if node not in self._names:
            term = _without_marks(self._graph.term(node))
            name, args = predicate_of(term).name, arguments(term)
            if not self._is_definable(term):
                name = "_".join(["the", *re.findall("[A-Za-z0-9]+", name)])
            elif node < 0 and _text(term) in self._taken:
                name = f"stored_{name}"
            self._names[node] = self._unique(make_term(name, args))
            self._named.append(node)
        return self._names[node]

    def clauses(self) -> Iterator[str]:
        rules: list[tuple[str, list[str], Derivation]] = []
        for node in self._named:
            derivations, head = self._derivations.of(node), self._names[node]
            if node < 0:
                yield f"{problog_annotation(self._graph.facts.step(~node).probability)}{head}."
            elif not derivations:
                yield f"{head} :- fail."
            rules += [(head, self._body(derivation), derivation) for derivation in derivations]

        uses = Counter(derivation.choice[0] for _, _, derivation in rules if derivation.weight < 1)
        shared: dict[Hashable, dict[int, tuple[str, float]]] = {}
        for head, body, derivation in rules:
            weight = derivation.weight
            if weight < 1 and uses[derivation.choice[0]] > 1:
                choice, alternative = derivation.choice
                outcomes = shared.setdefault(choice, {})
                if alternative not in outcomes:
                    outcomes[alternative] = (self._unique(Compound("chosen", (len(self._taken),))), weight)
                body, weight = [*body, outcomes[alternative][0]], 1.0
            yield f"{problog_annotation(weight)}{head}{' :- ' if body else ''}{', '.join(body)}."
        for outcomes in shared.values():
            yield "; ".join(f"{problog_annotation(weight)}{name}" for name, weight in outcomes.values()) + "."
        yield from self._synonyms

    def _body(self, derivation: Derivation) -> list[str]:
        premises = [node for node in map(self._behind_relays, derivation.premises) if node != ALWAYS]
        return [*map(self.name, premises), *(f"\\+ {self.name(node)}" for node in derivation.negated)]

    def _behind_relays(self, node: int) -> int:
        """Skips helper atoms, and twins of a term, that only stand for one other atom."""
        passed = set()
        while node >= 0 and node not in passed and len(self._derivations.numbers(node)) == 1:
            passed.add(node)
            (only,) = self._derivations.of(node)
            if len(only.premises) != 1 or only.negated or only.weight < 1:
                break
            term = self._graph.term(node)
            if not is_helper(term) and term != self._graph.term(only.premises[0]):
                break
            node = only.premises[0]
        return node

    def _is_definable(self, term: Term) -> bool:
        name, arity = predicate_of(term)
        return isinstance(term, str | Compound) and name[:1].isalnum() and f"{name}/{arity}" not in self._reserved

    def _unique(self, term: Term) -> str:
        name, args = predicate_of(term).name, arguments(term)
        spellings = (_text(make_term(f"{name}_{i}", args) if i > 1 else term) for i in count(1))
        text = next(text for text in spellings if text not in self._taken)
        self._taken.add(text)
        return text


def _text(term: Term) -> str:
    """A variable is written as an atom, since the program must be ground."""

    def spelled(leaf: Term) -> Term:
        return Var(problog_atom(str(leaf))) if isinstance(leaf, str | Var) else leaf

    return term_text(map_leaves(term, spelled), 999)


def _without_marks(term: Term) -> Term:
    if not isinstance(term, Compound):
        return term
    args = tuple(map(_without_marks, term.args))
    return args[0] if term.name == "~" and len(args) == 1 else Compound(term.name, args)
