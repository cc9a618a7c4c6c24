"""The findings of `why-not`, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pyreason.explain.captions import counted, figure, score_caption, visible
from pyreason.language.terms import Term
from pyreason.language.writing import atom_text, term_text
from pyreason.proofs.proof import Proof
from pyreason.workbench.why_not.findings import CONTRADICTORY, Attempt, Failure, NearMatch, SimilarFacts, WhyNot

_MOST_ATTEMPTS = 20


class _Node(NamedTuple):
    text: str
    branches: Sequence["_Node"] = ()


def text(found: WhyNot) -> str:
    return "\n\n".join("\n".join(lines) for lines in _paragraphs(found) if lines)


def _paragraphs(found: WhyNot) -> Iterator[list[str]]:
    goal = term_text(found.goal)
    if answer := found.answer:
        yield [f"{term_text(answer.goal)} does hold, with {score_caption(answer)}."]
        yield from (str(proof).split("\n") for proof in answer.proofs)
        for proof in found.weakened_by:
            yield [f"It is weakened by {term_text(proof.root.goal)}, which scores {figure(proof.score)}:"]
            yield str(proof).split("\n")
    elif found.failure:
        yield list(_lines(_Node(_with_cause(f"{goal} has no proof", found.failure.cause), _reasons(found.failure))))
        yield [_unknown_line(*pair) for pair in found.unknown.items()]
        yield [f"This does hold: {term_text(other)}" for other in found.holds_instead]
        yield _missing_lines(found)
    if found.cut_short:
        yield [f"Incomplete: {found.cut_short}" + ("." if found.failure else f", so it is not known if {goal} holds.")]


def _lines(node: _Node, first_margin: str = "", margin: str = "") -> Iterator[str]:
    first, *others = node.text.split("\n")
    yield first_margin + first
    yield from (margin + line for line in others if line)
    for number, branch in enumerate(node.branches, 1):
        fork, stem = ("└─ ", "   ") if number == len(node.branches) else ("├─ ", "│  ")
        yield from _lines(branch, margin + fork, margin + stem)


def _reasons(failure: Failure) -> list[_Node]:
    nodes = [*map(_similar_node, failure.similar_facts), *map(_near_node, failure.near_matches)]
    nodes += [_proof_node(failure.blocker)] if failure.blocker else []
    if len(failure.attempts) == 1 and failure.attempts[0].clause is None:
        return [*nodes, *_attempt_node(failure.attempts[0]).branches]
    nodes += map(_attempt_node, failure.attempts[:_MOST_ATTEMPTS])
    if (more := len(failure.attempts) - _MOST_ATTEMPTS) > 0:
        nodes.append(_Node(f"and {counted(more, 'more rule')}, which came no closer"))
    return nodes


def _attempt_node(attempt: Attempt) -> _Node:
    clause = attempt.clause
    heading = visible(f"{clause.source}  {' '.join(clause.text.split())}") if clause else "one branch"
    nodes = [_Node(f"holds: {term_text(goal)}") for goal in attempt.held]
    if attempt.ways > 1:
        nodes[-1] = _Node(f"{nodes[-1].text}  (the best of {attempt.ways:,} ways)")
    if attempt.failed is None:
        return _Node(heading, [*nodes, _Node(f"but {attempt.cause}")])
    cases = [_Node(_with_cause(term_text(case.goal), case.cause), _reasons(case)) for case in attempt.cases]
    if attempt.ways == 1 and cases:
        return _Node(heading, [*nodes, _Node(f"fails: {cases[0].text}", cases[0].branches)])
    failed = f"fails{' in every way' * (attempt.ways > 1)}: {term_text(attempt.failed)}"
    return _Node(heading, [*nodes, _Node(_with_cause(failed, attempt.cause), cases)])


def _with_cause(line: str, cause: str | None) -> str:
    return f"{line}  ({visible(cause)})" if cause else line


def _proof_node(proof: Proof) -> _Node:
    return _Node(f"blocked by {term_text(proof.root.goal)}:\n{proof}")


def _similar_node(facts: SimilarFacts) -> _Node:
    more = facts.total - len(facts.best)
    return _Node(f"stored: {_listed(facts.best)}" + f" and {more:,} more" * (more > 0))


def _near_node(near: NearMatch) -> _Node:
    pair = f"{atom_text(near.asked)} ~ {atom_text(near.found)} scores {figure(near.score)}"
    under = f", under the threshold {figure(near.threshold)}" * (0 < near.score < near.threshold)
    return _Node(f"no match: {pair}{under} ({visible(near.reason)})\nit would give {term_text(near.goal)}")


def _unknown_line(atom: str, others: list[str]) -> str:
    advice = (
        f"; did you mean {' or '.join(map(atom_text, others))}?" if others else "; ~ or --soft matches other wording."
    )
    return f"{atom_text(atom)} is in no fact{advice}"


def _missing_lines(found: WhyNot) -> list[str]:
    if found.search_stopped and not found.missing_facts:
        return ["The search for facts that would make it true was stopped; --timeout gives it longer."]
    if not found.missing_facts:
        limits = "" if found.is_fewest else ", within the limits of the search"
        is_searched = not found.cut_short and not (found.failure and found.failure.cause == CONTRADICTORY)
        return [f"No facts were found that would make it true{limits}."] if is_searched else []
    size, lines = (
        len(found.missing_facts[0]),
        [f"  {'. '.join(map(term_text, facts))}." for facts in found.missing_facts],
    )
    doubt = "" if found.is_fewest else ", though the search did not rule out fewer"
    return [
        f"Adding {counted(size, 'fact')} would make it true{doubt}{'; any one line will do' * (len(lines) > 1)}:",
        *lines,
    ]


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(term_text, terms))
