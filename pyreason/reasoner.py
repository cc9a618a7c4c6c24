"""The public Python API: one front for the packages below it, each of which is imported when it is first used."""

import copy
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from pyreason.abduction.settings import ChoiceSettings
from pyreason.answers import Answer, Answers
from pyreason.asking import Goal, Goals, answers_to, goal_terms, request_of
from pyreason.budget import Budget
from pyreason.engine.grounding import Scoring, ground_program
from pyreason.engine.theory import RuleSources, Theory
from pyreason.errors import InputError
from pyreason.kb.opening import STARTER, open_knowledge_bases
from pyreason.kb.store import KnowledgeBase
from pyreason.language.program import Program
from pyreason.learning.settings import MiningSettings, TrainingSettings
from pyreason.matching.settings import MatchSettings, Verdict
from pyreason.rule_files import STOCK_RULES, rule_path

if TYPE_CHECKING:
    from pyreason.abduction.choosing import Chooser
    from pyreason.abduction.classifying import Classifier
    from pyreason.abduction.comparing import Comparer
    from pyreason.abduction.examples import Example
    from pyreason.abduction.hypotheses import Classes, ClassSource
    from pyreason.abduction.questions import Question
    from pyreason.distill.labelling import Labelled
    from pyreason.distill.teachers import LabelSettings
    from pyreason.evaluation.completion_report import CompletionReport
    from pyreason.learning.learned import LearnedRules
    from pyreason.learning.model.completing import Completer
    from pyreason.recipes import Recipe
    from pyreason.workbench.lint.report import LintReport
    from pyreason.workbench.verify.report import Verification
    from pyreason.workbench.why_not.findings import WhyNot
    from pyreason.workers import Workers

File: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = File | Iterable[File]


class Reasoner:
    """Rule files over knowledge bases, ready for questions.

    >>> reasoner = Reasoner(kb="starter", source="flies(X) :- is_a(X, bird), \\\\+ not_capable_of(X, fly).")
    >>> reasoner.ask("flies(robin)").total
    1

    `rules` are files, or the names of stock libraries; `source` is more rules, as text. `kb` are folders, or the name
    `starter`. With none of the three, it holds the starter KB and the stock rules. Rules run in a sandbox unless
    `unsafe` is set. Reasoners share nothing, and one may be asked from several threads.
    """

    def __init__(
        self,
        rules: Paths = (),
        kb: Paths = (),
        *,
        source: str = "",
        matching: MatchSettings = MatchSettings(),  # noqa: B008
        unsafe: bool = False,
    ) -> None:
        files, folders = _listed(rules), _listed(kb)
        if not (files or folders or source):
            files, folders = list(STOCK_RULES), [STARTER]
        self._lock = threading.RLock()
        self._folders = folders
        sources = RuleSources([*map(rule_path, files)], source, matching, unsafe)
        self._theory = Theory(open_knowledge_bases(folders), sources)
        self._last_completer: Completer | None = None

    @property
    def kb(self) -> KnowledgeBase:
        """The stored facts, with several folders merged into one."""
        return self._theory.kb

    @property
    def program(self) -> Program:
        """The clauses of the rule files, as they were last read."""
        return self._theory.program

    @property
    def matching(self) -> MatchSettings:
        """The settings of weak matching."""
        return self._theory.sources.matching

    @property
    def recipe(self) -> "Recipe":
        """What another process needs to make the same reasoner."""
        from pyreason.recipes import recipe_of

        return recipe_of(self._theory, self._folders)

    def ask(
        self,
        goal: Goal | None = None,
        *,
        score: Scoring = "prob",
        proofs: int = 1,
        limit: int | None = None,
        soft: bool = False,
        evidence: Goals = (),
        influence: bool = False,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> Answers:
        """The answers to a goal, or without one to the program's `query/1` clauses, best first.

        Each has its `proofs` best proofs. `evidence` lists goals that are known to hold, `\\+ G` for one that does not.
        When `timeout` seconds or `memory` megabytes run out, what was found is returned, and is not `complete`.
        """
        request = request_of(self._theory, None if goal is None else [goal], score, proofs, soft, evidence)
        with self._lock:
            return answers_to(self._theory, request, Budget.stated(timeout, memory), limit, influence)[0]

    def ask_many(
        self,
        goals: Iterable[Goal],
        *,
        score: Scoring = "prob",
        proofs: int = 1,
        limit: int | None = None,
        soft: bool = False,
        evidence: Goals = (),
        timeout: float | None = None,
        memory: float | None = None,
    ) -> list[Answers]:
        """As `ask` for each goal, under one budget. Goals that differ only in their constants run as one join."""
        request = request_of(self._theory, goals, score, proofs, soft, evidence)
        with self._lock:
            return answers_to(self._theory, request, Budget.stated(timeout, memory), limit)

    def ground_program(
        self,
        goal: Goal | None = None,
        *,
        soft: bool = False,
        evidence: Goals = (),
        timeout: float | None = None,
        memory: float | None = None,
    ) -> str:
        """The ground ProbLog program behind a question, with weak matches as facts, for checking its probabilities."""
        request = request_of(self._theory, None if goal is None else [goal], "prob", 0, soft, evidence)
        with self._lock:
            return ground_program(self._theory, request, Budget.stated(timeout, memory))

    def match(self, left: str, right: str) -> Verdict:
        """Whether two texts unify weakly, with the score and the reason. The rule files' declared matches count."""
        return self.match_many([(left, right)])[0]

    def match_many(self, pairs: Iterable[tuple[str, str]]) -> list[Verdict]:
        """As `match` for each pair. The texts are encoded in batches, which is much faster than a loop."""
        with self._lock:
            return self._theory.matches.neighbours.verdicts(list(pairs))

    def why_not(
        self,
        goal: Goal,
        *,
        score: Scoring = "prob",
        soft: bool = False,
        evidence: Goals = (),
        timeout: float | None = None,
        memory: float | None = None,
    ) -> "WhyNot":
        """How far each rule got, what blocked it or nearly matched, and the fewest facts that would prove the goal."""
        from pyreason.workbench.why_not.asking import why_not

        request = request_of(self._theory, [goal], score, 1, soft, evidence)
        with self._lock:
            return why_not(self._theory, request, Budget.stated(timeout, memory))

    def verify(
        self, proofs: File | Answers | Answer, *, timeout: float | None = None, memory: float | None = None
    ) -> "Verification":
        """Check answers, or a JSON file of them, against these rules and facts. The result is true if all is well."""
        from pyreason.workbench.verify.checking import verify

        with self._lock:
            return verify(proofs, self._theory, Budget.stated(timeout, memory))

    def lint(
        self,
        *,
        skip: Paths = (),
        soft: bool = False,
        counts: bool = True,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> "LintReport":
        """Likely mistakes in the rule files but those to `skip`; with `counts`, what each rule derives on the KB."""
        from pyreason.workbench.lint.checking import lint

        with self._lock:
            return lint(self._theory, _listed(skip), soft, counts, Budget.stated(timeout, memory))

    def learn(self, settings: MiningSettings = MiningSettings()) -> "LearnedRules":  # noqa: B008
        """Mine weighted rules from the knowledge base, as the text of a rule file."""
        from pyreason.learning.learned import learn_rules

        return learn_rules(self.kb, settings, self.matching)

    def fit_weights(
        self, file: File, examples: File | None = None, *, seed: int = 0, timeout: float | None = None
    ) -> "LearnedRules":
        """A rule file's text with a number for each `t(_)`, fitted to examples or else to the knowledge base."""
        from pyreason.learning.weights.likelihood import fit_weights

        return fit_weights(self, file, examples, seed, timeout)

    def train(
        self,
        folder: File,
        settings: TrainingSettings = TrainingSettings(),  # noqa: B008
        *,
        valid: File | None = None,
        columns: str | None = None,
        labels: File | None = None,
        report: Callable[[str], None] = lambda line: None,
    ) -> None:
        """Train a model of the knowledge base into a folder, or resume there. It stops early on the `valid` facts."""
        from pyreason.learning.model.training import Sources, Training

        Training(Sources(self.kb, valid, columns, labels), Path(folder), settings, self.matching, report).run()

    def complete(
        self, goal: Goal, *, model: File | None = None, limit: int = 10, proofs: int = 1, timeout: float | None = None
    ) -> Answers:
        """The likeliest answers to `r(h, X)` or `r(X, t)` that are not stored, also for a phrase that is no node."""
        from pyreason.learning.completing import Query, complete_by_rules

        if limit < 0:
            raise InputError("the limit cannot be negative")
        query = Query.of(goal_terms(self._theory, [goal])[0])
        if model is None:
            return complete_by_rules(self, query, limit, proofs, timeout)
        return self._completer(model).complete(query, limit, proofs, timeout)

    def evaluate(
        self,
        test: File,
        *,
        model: File | None = None,
        known: Paths = (),
        columns: str | None = None,
        labels: File | None = None,
        beam_only: bool = False,
        workers: "Workers | None" = None,
    ) -> "CompletionReport":
        """How high the rules and the model rank the facts of a table, with those of the `known` tables filtered out."""
        from pyreason.evaluation.completion import Sources, evaluate_completion

        if (beam_only and model is None) or (labels is not None and model is not None):
            raise InputError("only a model has a beam, and a model keeps the labels that it was trained with")
        return evaluate_completion(self, Sources(test, model, _listed(known), columns, labels, beam_only), workers)

    def with_rules(self, rules: Paths = (), source: str = "") -> Self:
        """Another reasoner, with more rule files and more rules as text."""
        other, own = copy.copy(self), self._theory.sources
        files, text = [*own.files, *map(rule_path, _listed(rules))], f"{source}\n{own.text}" if source else own.text
        other._theory = Theory(self.kb, own._replace(files=files, text=text), self._theory.matches)
        return other

    def chooser(self, settings: ChoiceSettings = ChoiceSettings()) -> "Chooser":  # noqa: B008
        """Answers multiple-choice questions by abduction, under the rules as they are now."""
        from pyreason.abduction.choosing import Chooser

        return Chooser(self._theory, settings)

    def classifier(
        self,
        classes: "Classes | ClassSource",
        settings: ChoiceSettings = ChoiceSettings(),  # noqa: B008
    ) -> "Classifier":
        """Classifies texts, or pairs, by abduction. `classes` is a stock set, a file, or wordings by name."""
        from pyreason.abduction.classifying import Classifier
        from pyreason.abduction.hypotheses import Classes

        return Classifier(self._theory, classes if isinstance(classes, Classes) else Classes(classes), settings)

    def comparer(self, settings: ChoiceSettings = ChoiceSettings()) -> "Comparer":  # noqa: B008
        """Scores the similarity of two sentences by abduction."""
        from pyreason.abduction.comparing import Comparer

        return Comparer(self._theory, settings)

    def label(
        self,
        rows: "File | Iterable[Question] | Iterable[Example]",
        output: File,
        settings: "LabelSettings | None" = None,
        *,
        workers: "Workers | None" = None,
        overwrite: bool = False,
    ) -> "Labelled":
        """Write energies and soft labels for a file's rows, or go on where an earlier run stopped."""
        from pyreason.distill.labelling import label

        return label(self, rows, Path(output), settings, workers, overwrite)

    def reload(self) -> None:
        """Read the rule files again. If one has a fault, the old rules stay."""
        with self._lock:
            self._theory = self._theory.rebuilt()

    def close(self) -> None:
        """Free the Prolog module now, and not when the reasoner is collected."""
        self._theory.rule_base.close()

    def __repr__(self) -> str:
        return f"<Reasoner of {len(self.program.clauses):,} clauses over {len(self.kb):,} facts>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        """It is pickled as its recipe, for a process that sees the same files."""
        return _reopened, (self.recipe,)

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def _completer(self, model: File) -> "Completer":
        from pyreason.learning.model.completing import Completer

        if self._last_completer is None or not self._last_completer.serves(model, self):
            self._last_completer = Completer(model, self)
        return self._last_completer


def _reopened(recipe: "Recipe") -> Reasoner:
    reasoner = Reasoner(recipe.rules, recipe.kb, source=recipe.source, matching=recipe.matching, unsafe=recipe.unsafe)
    if reasoner.recipe.digests != recipe.digests:
        raise InputError(f"a worker finds other facts or rules in {', '.join((*recipe.kb, *recipe.rules))}")
    return reasoner


def _listed(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
