"""Runs every check on a program."""

from pyreason.budget import Budget
from pyreason.engine.theory import Theory
from pyreason.language.terms import has_functor
from pyreason.workbench.calls import CallGraph
from pyreason.workbench.lint.counting import Counting
from pyreason.workbench.lint.marks import MarkChecks
from pyreason.workbench.lint.names import NameChecks
from pyreason.workbench.lint.report import Finding, LintReport
from pyreason.workbench.lint.structure import DeadRules, missed_directives, negative_cycles, repeated_clauses
from pyreason.workbench.lint.variables import VariableChecks


def lint(theory: Theory, skipped: list[str], soft: bool, counts: bool, budget: Budget) -> LintReport:
    """Rules run only to be counted, and are counted only on a knowledge base."""
    program, graph = theory.program, CallGraph(theory)
    files = [file for file in (*program.files, "<source>") if not {file, file.removesuffix(".pl")} & set(skipped)]
    clauses = [clause for clause in program.clauses if clause.file in files]
    variables, names, dead = (
        VariableChecks(theory, graph),
        NameChecks(theory, graph, soft),
        DeadRules(theory, graph, soft),
    )
    marks = MarkChecks(graph)
    findings = [*(cycle for cycle in negative_cycles(graph) if cycle.file in files), *repeated_clauses(clauses)]
    findings += missed_directives(clauses, graph, soft)
    for clause in clauses:
        unknown = list(names.findings(clause))
        findings += unknown
        if not clause.is_plain_fact:
            findings += [*variables.findings(clause), *(() if unknown else dead.findings(clause))]
            findings += () if soft else marks.findings(clause)
    rules = [clause for clause in clauses if clause.body != "true" and not has_functor(clause.head, "\\+", 1)]
    if not (counts and rules and len(theory.kb)):
        return LintReport(_in_order(findings, files), ())
    counting = Counting(theory, graph, rules, budget)
    counted = tuple(counting.counts())
    faulty = {(finding.file, finding.line) for finding in findings}
    findings += [note for note in counting.notes if (note.file, note.line) not in faulty]
    return LintReport(_in_order(findings, files), counted, counting.cut_short)


def _in_order(findings: list[Finding], files: list[str]) -> tuple[Finding, ...]:
    """The heads of an annotated disjunction share a body, so its findings repeat."""
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: (files.index(finding.file), finding.line)))
