"""Answers built step by step, so that exports are tested apart from the engine."""

from pyreason.answers import Answer, Answers, Context
from pyreason.language.program import Clause
from pyreason.language.terms import Compound, Var, joined
from pyreason.proofs.proof import Influence, Proof, Step


def goal(name, *args):
    return Compound(name, args)


def clause(text, number=0, file="rules.pl", head="p", body=("q",), probability=None):
    return Clause(head, joined(list(body)), probability, number, file, number + 1, text)


def fact(name, *args, probability=0.75, source="facts.tsv:1"):
    return Step("fact", goal(name, *args), probability, (), source)


def by_rule(conclusion, rule, *premises, probability=1.0):
    return Step("rule", conclusion, probability, premises, rule.source, rule)


def answer(*roots, score=0.5, bounds=None, influences=(), context=None, conclusion=None, bindings=None):
    proofs = tuple(Proof(root, score / rank) for rank, root in enumerate(roots, 1))
    conclusion = roots[0].goal if conclusion is None else conclusion
    return Answer(conclusion, bindings or {}, score, bounds, proofs, context or Context(conclusion), influences)


def answers(*listed, limit=None, cut_short=None):
    context = listed[0].context if listed else Context(goal("p", Var("X")))
    return Answers(context, len(listed), lambda ranks: [listed[rank] for rank in ranks], limit, cut_short)


def birds(cut_short=None):
    """Every kind of step, a subproof that two answers share, an alternative proof, bounds and influences."""
    x, y, z = map(Var, "XYZ")
    kinds = clause(
        "0.9::is_a(X, Z) :- is_a(X, Y), is_a(Y, Z).",
        head=goal("is_a", x, z),
        body=[goal("is_a", x, y), goal("is_a", y, z)],
        probability=0.9,
    )
    flying = clause(
        "flies(X) :-\n    is_a(~X, bird),\n    \\+ not_capable_of(X, fly), X \\== rock.",
        1,
        head=goal("flies", x),
        body=[
            goal("is_a", goal("~", x), "bird"),
            goal("\\+", goal("not_capable_of", x, "fly")),
            goal("\\==", x, "rock"),
        ],
    )
    songbird = fact("is_a", "robin", "songbird", probability=0.96, source="facts.tsv:4")
    bird = by_rule(goal("is_a", "robin", "bird"), kinds, songbird, fact("is_a", "songbird", "bird"), probability=0.9)
    match = Step("match", goal("match", "robins", "robin"), 0.85)

    def flies(name, premise):
        negation = Step("negation", goal("\\+", goal("not_capable_of", name, "fly")), 0.8)
        return by_rule(goal("flies", name), flying, premise, negation, Step("builtin", goal("\\==", name, "rock")))

    weak = Step("weak", goal("is_a", goal("~", "robins"), "bird"), premises=(match, bird))
    direct = fact("is_a", "robin", "bird", probability=0.5, source="facts.tsv:9")
    context = Context(goal("flies", Var("X")), matcher={"encoder": "mini"})
    influences = (Influence(songbird, 0.1, 0.45), Influence(match, 0.0, 0.5, exact=False))
    return answers(
        answer(flies("robin", bird), flies("robin", direct), score=0.66, context=context, bindings={"X": "robin"}),
        answer(
            flies("robins", weak),
            score=0.41236,
            bounds=(0.41236, 0.56231),
            context=context,
            bindings={"X": "robins"},
            influences=influences,
        ),
        answer(fact("flies", "bat"), score=0.25, context=context, bindings={"X": "bat"}),
        answer(fact("flies", "kite"), score=0.125, context=context, bindings={"X": "kite"}),
        limit=3,
        cut_short=cut_short,
    )


def chain(depth, cut_short=None):
    rule = clause("reach(Y) :- reach(X), edge(X, Y).")
    step = fact("reach", 0)
    for number in range(1, depth + 1):
        step = by_rule(goal("reach", number), rule, step, fact("edge", number - 1, number))
    return answers(answer(step), cut_short=cut_short)


def doubling(depth):
    """A proof of `depth` rules whose tree has 2 ** depth leaves."""
    rule = clause("twice(M) :- succ(N, M), twice(N), twice(N).")
    step = fact("twice", 0)
    for number in range(1, depth + 1):
        step = by_rule(goal("twice", number), rule, step, step)
    return answers(answer(step))


def mentioning(text):
    """The text as a node, a binding, a file's name and a part of a rule."""
    rule = clause(f"p(X) :- is_a(X, thing). % {text}.", file=f"<{text}>.pl")
    leaf = fact("is_a", text, "thing", source=f"<{text}>.tsv:1")
    influences = (Influence(leaf, 0.0, 1.0),)
    return answers(answer(by_rule(goal("p", text), rule, leaf), bindings={"X": text}, influences=influences))
