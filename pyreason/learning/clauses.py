"""Mined rules as clauses, and clauses of those shapes as mined rules."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, takewhile

from pyreason.language.program import Clause, Program
from pyreason.language.terms import Compound, Term, Var, has_functor, joined, operands, unmarked
from pyreason.language.writing import term_text
from pyreason.learning.nodes import Nodes
from pyreason.learning.rules import ANY, Anchor, Chain, Rule
from pyreason.learning.settings import MAX_DEPTH

_X, _Y = Var("X"), Var("Y")
_NOBODY = Var("_#")
_BETWEEN = (Var("A"), Var("B"))
_LEGEND = """\
% A clause fires once for each grounding of its body, so its weight is that of one grounding, beside the other rules.
% "Support" counts the stored facts among the pairs that the rule gives for the nodes that it was tried on.
"""


class ClauseShapes:
    def __init__(self, nodes: Nodes, relations: Sequence[str]) -> None:
        self._nodes = nodes
        self._relations = relations
        self._numbers = {name: number for number, name in enumerate(relations)}

    def file_text(self, title: str, rules: Sequence[Rule]) -> str:
        sections = ("\n" + "".join(map(self._text, own)) for _, own in groupby(rules, lambda rule: rule.relation))
        return f"% {title}\n{_LEGEND}{''.join(sections)}"

    def rules_of(self, program: Program) -> list[Rule] | None:
        """None unless each clause is as `file_text` would write it, whatever its variables are called."""
        rules = list(takewhile(bool, map(self.rule_of, program.clauses)))
        is_whole = len(rules) == len(program.clauses) and not (program.matches or program.procedural)
        return list(filter(None, rules)) if is_whole else None

    def rule_of(self, clause: Clause) -> Rule | None:
        if clause.alternatives or not isinstance(clause.probability, float | None):
            return None
        written = _skeleton(clause.head, operands(clause.body, ","))
        return next((rule for rule in self._readings(clause) if _skeleton(*self._terms(rule)) == written), None)

    def _text(self, rule: Rule) -> str:
        head, goals = self._terms(rule)
        clause = f"{term_text(rule.weight)}::{term_text(head)} :- {term_text(joined(goals))}.\n"
        if rule.record is None:
            return clause
        support, predictions, pair = rule.record
        example = term_text(self._goal(2 * rule.relation, *map(self._nodes.text, pair)))
        return f"% support {support} of {predictions} ({support / predictions:.1%}), as in {example}\n{clause}"

    def _terms(self, rule: Rule) -> tuple[Term, list[Term]]:
        if isinstance(rule.body, Anchor):
            return self._anchor_terms(rule.body)
        links, weak = rule.body
        stops: list[Term] = [_X, *_BETWEEN[: len(links) - 1], _Y]
        marked = [Compound("~", (stop,)) if weak and stop in (_X, _Y) else stop for stop in stops]
        steps = [_stored(self._goal(link, *pair)) for link, *pair in zip(links, marked, marked[1:], strict=False)]
        tests = [_differ(*pair) for pair in combinations(stops, 2)]
        if rule.unless is not None:
            tests.append(Compound("\\+", (_stored(self._goal(rule.unless, _Y if rule.unless & 1 else _X, _NOBODY)),)))
        return self._goal(2 * rule.relation, _X, _Y), [*steps, *tests]

    def _anchor_terms(self, anchor: Anchor) -> tuple[Term, list[Term]]:
        constant, repeats = self._nodes.text(anchor.constant), anchor.body == anchor.link
        end: Term = self._nodes.text(anchor.end) if anchor.end != ANY else _BETWEEN[0] if repeats else _NOBODY
        goals = [_stored(self._goal(anchor.body, _X, end)), _differ(_X, constant)]
        return self._goal(anchor.link, _X, constant), goals + [_differ(end, constant)] * (repeats and anchor.end == ANY)

    def _goal(self, link: int, source: Term, target: Term) -> Term:
        return link_goal(self._relations, link, source, target)

    def _readings(self, clause: Clause) -> Iterator[Rule]:
        """Guesses from the lookups alone."""
        steps = [goal.args[0] for goal in operands(clause.body, ",") if has_functor(goal, "stored", 1)]
        named = [goal for goal in (clause.head, *steps) if isinstance(goal, Compound) and len(goal.args) == 2]
        if not 1 <= len(steps) == len(named) - 1 <= MAX_DEPTH or any(goal.name not in self._numbers for goal in named):
            return
        relation = self._numbers[named[0].name]
        for side, start in enumerate(named[0].args):
            links, end, other = [], start, named[0].args[1 - side]
            for step in named[1:]:
                first, second = map(unmarked, step.args)
                links.append(2 * self._numbers[step.name] + (first != end))
                end = second if first == end else first
            if isinstance(other, Var):
                is_weak = any(has_functor(argument, "~", 1) for argument in named[1].args)
                # A default that reads the very facts that it wants missing contradicts itself, which counting misses.
                firsts = {2 * relation: links[0], 2 * relation + 1: links[-1] ^ 1}
                for unless in (None, *(link for link, first in firsts.items() if is_weak or link != first)):
                    yield Rule(relation, Chain(tuple(links), is_weak), clause.weight, None, unless)
            elif isinstance(other, str) and (constant := self._nodes.find(other)) is not None:
                node = self._nodes.find(end) if isinstance(end, str) else ANY
                if node is not None and (links[0], node) != (2 * relation + side, constant):
                    yield Rule(relation, Anchor(2 * relation + side, constant, links[0], node), clause.weight)


def link_goal(relations: Sequence[str], link: int, source: Term, target: Term) -> Compound:
    return Compound(relations[link // 2], (target, source) if link & 1 else (source, target))


def _stored(goal: Term) -> Term:
    return Compound("stored", (goal,))


def _differ(left: Term, right: Term) -> Term:
    return Compound("\\==", (left, right))


def _skeleton(head: Term, goals: Iterable[Term]) -> list[object]:
    """Equal for clauses that differ only in the names of their variables."""
    numbers: dict[str, int] = {}
    parts: list[object] = []
    pending = [head, *goals]
    while pending:
        term = pending.pop()
        if isinstance(term, Compound):
            pending += term.args
            parts.append([term.name, len(term.args)])
        else:
            parts.append([numbers.setdefault(term.name, len(numbers))] if isinstance(term, Var) else term)
    return parts
