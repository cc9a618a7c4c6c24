"""Answers and their proof trees, for a terminal."""

from collections.abc import Iterator
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from pyreason.explain import captions
from pyreason.explain.captions import figure, step_caption, visible
from pyreason.explain.outline import Outline, Tree, roots_of, rules_of
from pyreason.language.writing import term_text
from pyreason.proofs.proof import Influence, Proof, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_MAX_DEPTH = 12
_LEAST_MARGIN = 8
_WIDEST_SHARED = 68
_WIDEST_ALIGNED = 100


class _Line(NamedTuple):
    goal: str
    caption: str = ""
    source: str = ""


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    outline = Outline(roots_of(listed), _MAX_DEPTH)
    widths = (len(figure(answer.score)) + 2 for answer in listed if answer.bounds is None)
    margin = " " * max([_LEAST_MARGIN, *widths])
    yield from _laid_out([_answer_lines(answer, outline, margin) for answer in listed])
    if rules := _rules(outline.steps):
        yield f"\n{rules}"
    count, *warnings = captions.summary(answers)
    yield "".join(f"{line}\n" for line in [f"\n{count}" if listed else count, *warnings])


def proof_text(proof: Proof) -> str:
    """One proof as a tree, and the rules that it applies."""
    outline = Outline([proof.root], _MAX_DEPTH)
    tree = "".join(_laid_out([_proof_lines(proof.root, outline, "")]))
    return f"{tree}\n{_rules(outline.steps)}".rstrip()


def _answer_lines(answer: "Answer", outline: Outline, margin: str) -> list[_Line]:
    heading = f"{captions.score_figure(answer)}  ".ljust(len(margin))
    goal = term_text(answer.goal)
    lines = [_Line(heading + goal)]
    for rank, proof in enumerate(answer.proofs, 1):
        if len(answer.proofs) > 1:
            lines.append(_Line(f"{margin}proof {rank}, score {figure(proof.score)}:"))
        lines += _proof_lines(proof.root, outline, margin)
    if len(answer.proofs) == 1 and answer.bounds is None and answer.proofs[0].root.goal == answer.goal:
        lines[:2] = [lines[1]._replace(goal=heading + lines[1].goal.lstrip())]
    if alone := captions.lone_proof_figure(answer):
        lines.append(_Line(f"{margin}this proof alone scores {alone}"))
    if answer.plausibility is not None:
        lines.append(_Line(margin + captions.plausibility_caption(answer.plausibility)))
    if answer.influences:
        lines.append(_Line(f"{margin}what moves the probability most:"))
        lines += [_influence_line(influence, margin) for influence in answer.influences]
    return lines


def _proof_lines(root: Step, outline: Outline, margin: str) -> list[_Line]:
    return [line for tree in outline.trees(root) for line in _tree_lines(tree, margin, margin)]


def _tree_lines(tree: Tree, first_margin: str, margin: str) -> list[_Line]:
    step = tree.step
    goal = first_margin + term_text(step.goal)
    if tree.is_reference:
        return [_Line(goal, f"see [{tree.label}]")]
    lines = [_Line(f"{goal} [{tree.label}]" if tree.label else goal, step_caption(step), visible(step.source or ""))]
    for number, branch in enumerate(tree.branches, 1):
        fork, stem = ("└─ ", "   ") if number == len(tree.branches) else ("├─ ", "│  ")
        lines += _tree_lines(branch, margin + fork, margin + stem)
    return lines


def _influence_line(influence: Influence, margin: str) -> _Line:
    step = influence.step
    place = f"{visible(step.source)}  " if step.source else ""
    return _Line(f"{margin}- {term_text(step.goal)}", step_caption(step), place + captions.influence_caption(influence))


def _laid_out(blocks: list[list[_Line]]) -> Iterator[str]:
    """The blocks in shared columns, with an empty line around each that has several lines. A wide one has its own."""
    widths = [_goal_width(block) for block in blocks]
    shared_width = max((width for width in widths if width <= _WIDEST_SHARED), default=0)
    caption_width = max((len(line.caption) for block in blocks for line in block if line.source), default=0)
    for number, block in enumerate(blocks):
        if number and len(block) + len(blocks[number - 1]) > 2:
            yield "\n"
        goal_width = max(shared_width, widths[number])
        for goal, caption, source in block:
            yield f"{goal:{goal_width}}  {caption:{caption_width}}  {source}".rstrip() + "\n"


def _goal_width(block: list[_Line]) -> int:
    return max([len(line.goal) for line in block if line.caption and len(line.goal) <= _WIDEST_ALIGNED], default=0)


def _rules(steps: list[Step]) -> str:
    clauses = rules_of(steps)
    width = max((len(visible(clause.source)) for clause in clauses), default=0) + 2
    return "".join(
        visible(clause.source).ljust(width) + indent(captions.rule_text(clause), " " * width)[width:] + "\n"
        for clause in clauses
    )
