"""Answers as the objects of other libraries."""

from typing import TYPE_CHECKING, Any

from pyreason.errors import SetupError
from pyreason.explain import captions
from pyreason.explain.outline import ordered_steps, roots_of
from pyreason.explain.records import plain_value, step_record
from pyreason.language.terms import variables
from pyreason.language.writing import term_text

if TYPE_CHECKING:
    import networkx
    import pandas

    from pyreason.answers import Answer, Answers


def proof_graph(answers: "Answers") -> "networkx.DiGraph[str]":
    import networkx

    listed = list(answers)
    names = {step: f"step{number}" for number, step in enumerate(ordered_steps(roots_of(listed)))}
    graph: networkx.DiGraph[str] = networkx.DiGraph(**_properties(answers))
    graph.add_nodes_from((name, _stated(step_record(step))) for step, name in names.items())
    graph.add_edges_from((names[premise], name) for step, name in names.items() for premise in step.premises)
    for rank, answer in enumerate(listed, 1):
        graph.add_node(f"answer{rank}", kind="answer", **_scores(answer))
        graph.add_edges_from((names[proof.root], f"answer{rank}", {"score": proof.score}) for proof in answer.proofs)
    return graph


def data_frame(answers: "Answers") -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise SetupError("data frames need pandas: install it with `pip install pandas`") from error

    listed = list(answers)
    asked = [] if answers.context.goal is None else variables(answers.context.goal)
    names = [name for answer in listed for name in answer.bindings]
    names = names if listed else [variable.name for variable in asked if not variable.name.startswith("_")]
    rows = [{name: plain_value(term) for name, term in answer.bindings.items()} | _scores(answer) for answer in listed]
    figures = ["score", "low_bound", "high_bound", *["plausibility"] * answers.context.is_ranked_by_model]
    frame = pandas.DataFrame(rows, columns=[*dict.fromkeys(names), "goal", *figures])
    frame = frame.astype(dict.fromkeys(figures, float))
    frame.attrs = _properties(answers)
    return frame


def _scores(answer: "Answer") -> dict[str, Any]:
    low, high = answer.bounds or (None, None)
    figures = {"score": answer.score, "low_bound": low, "high_bound": high, "plausibility": answer.plausibility}
    return _stated({"goal": term_text(answer.goal), **figures})


def _properties(answers: "Answers") -> dict[str, Any]:
    return _stated(
        {
            "goal": captions.question(answers),
            "scoring": answers.context.scoring,
            "total": answers.total,
            "complete": answers.complete,
            "cut_short": answers.cut_short,
        }
    )


def _stated(record: dict[str, Any]) -> dict[str, Any]:
    """Without `None`, which GraphML and its like cannot hold."""
    return {name: value for name, value in record.items() if value is not None}
