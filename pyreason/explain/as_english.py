"""Answers and their proofs as sentences, for readers who know no logic."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyreason.explain import captions
from pyreason.explain.captions import figure, visible
from pyreason.explain.narrator import Narrator
from pyreason.explain.outline import Outline, Tree, roots_of, rules_of
from pyreason.explain.wording import Wording
from pyreason.language.program import Clause
from pyreason.proofs.proof import Influence, Step

if TYPE_CHECKING:
    from pyreason.answers import Answer, Answers

_MAX_DEPTH = 6


def render(answers: "Answers") -> Iterator[str]:
    listed = list(answers)
    outline = Outline(roots_of(listed), _MAX_DEPTH)
    narrator = Narrator(answers.context.templates, outline.steps)
    for rank, answer in enumerate(listed, 1):
        lines = _answer_lines(answer, outline, narrator)
        yield f"Answer {rank}: " + "\n".join(lines) + "\n\n"
    if rules := rules_of(outline.steps):
        yield "".join(f"{_rule_sentence(clause, narrator.wording)}\n" for clause in rules) + "\n"
    yield "".join(f"{line}\n" for line in captions.summary(answers))


def _answer_lines(answer: "Answer", outline: Outline, narrator: Narrator) -> list[str]:
    lines = [f"{_ended(narrator.answer(answer))} {_score_sentence(answer)}"]
    for rank, proof in enumerate(answer.proofs, 1):
        first, *others = outline.trees(proof.root)
        opening = f"Reason {rank}, with score {figure(proof.score)}: this" if len(answer.proofs) > 1 else "This"
        lines.append(_sentence(first, f"{opening} holds"))
        for tree in [*first.branches, *others]:
            lines += _tree_lines(tree, "  ", narrator)
    if alone := captions.lone_proof_figure(answer):
        lines.append(f"This reason alone scores {alone}.")
    if answer.plausibility is not None:
        lines.append(f"The model finds it {_percent(answer.plausibility)} plausible.")
    if answer.influences:
        lines.append("What matters most:")
        lines += [f"  - {_influence_sentence(influence, narrator)}" for influence in answer.influences]
    return lines


def _score_sentence(answer: "Answer") -> str:
    if answer.bounds:
        low, high = map(_percent, captions.rounded_outward(answer.bounds))
        return f"The chance of this is between {low} and {high}; these are bounds, as the exact figure is out of reach."
    if answer.context.scoring == "prob":
        return "This is certain." if answer.score >= 1 else f"The chance of this is {_percent(answer.score)}."
    return {
        "min": "The weakest step of its best proof scores {}.",
        "product": "The steps of its best proof together score {}.",
        "energy": "Its energy is {}; lower is better.",
    }[answer.context.scoring].format(figure(answer.score))


def _tree_lines(tree: Tree, margin: str, narrator: Narrator) -> list[str]:
    lines = [f"{margin}- {_sentence(tree, narrator.step(tree.step))}"]
    for branch in tree.branches:
        lines += _tree_lines(branch, margin + "  ", narrator)
    return lines


def _sentence(tree: Tree, claim: str) -> str:
    if tree.is_reference:
        return f"{claim}, as shown at [{tree.label}]."
    label = f"[{tree.label}] " if tree.label else ""
    energy = "" if tree.step.energy is None else f", with energy {tree.step.energy + 0:.3g}"
    return f"{label}{claim}{_ground(tree.step)}{energy}{', because:' if tree.branches else '.'}"


def _ground(step: Step) -> str:
    source = visible(step.source or "")
    match step.kind:
        case "fact":
            sure = f"{_percent(step.probability)} sure" if step.probability < 1 else "certain"
            return f" (a fact from {source}, {sure})" if source else f" (a fact, {sure})"
        case "rule":
            return f" (by the rule at {source})" if source else " (by a rule)"
        case "proposed":
            return f" (only as proposed by the model {source}; no stored fact supports it)"
        case "weak":
            return " (going by similar wording)"
        case "match":
            return f" (a weak match of {_percent(step.probability)})"
        case "grounded" | "ungrounded":
            return f" ({step.kind})"
        case "similar":
            return f" (a cosine of {figure(step.probability)})"
        case "negation" if step.probability < 1:
            return f" (it is {_percent(1 - step.probability)} likely, which leaves {_percent(step.probability)})"
    return ""


def _rule_sentence(clause: Clause, wording: Wording) -> str:
    if clause.weight < 1:
        return (
            f"The rule at {visible(clause.source)} holds {_percent(clause.weight)} of the time: "
            f"{_ended(wording.rule(clause))}"
        )
    return f"The rule at {visible(clause.source)} says: {_ended(wording.rule(clause))}"


def _influence_sentence(influence: Influence, narrator: Narrator) -> str:
    step = influence.step
    if step.kind == "rule":
        subject = f"the rule at {visible(step.source or '')}"
    else:
        subject = f"the {step.kind} that {narrator.step(step)}"
    bound = "" if influence.exact else "at least "
    return (
        f"Without {subject}, the chance would be {bound}{_percent(influence.without)}; "
        f"if it were certain, {bound}{_percent(influence.if_certain)}."
    )


def _percent(probability: float) -> str:
    return f"{float(figure(probability)) * 100:.12g}%"


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith(".") else f"{sentence}."
