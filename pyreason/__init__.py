"""A commonsense reasoner: Prolog rules, weak unification and proofs over ConceptNet and ATOMIC."""

from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyreason.abduction.examples import Example
    from pyreason.abduction.questions import Question
    from pyreason.abduction.settings import ChoiceSettings
    from pyreason.answers import Answer, Answers
    from pyreason.distill.settings import StudentSettings
    from pyreason.distill.student import Student
    from pyreason.distill.teachers import LabelSettings
    from pyreason.distill.training import train_student
    from pyreason.errors import InputError, OverBudget, PyreasonError, SetupError
    from pyreason.language.terms import Compound, String, Var
    from pyreason.learning.settings import MiningSettings, TrainingSettings
    from pyreason.matching.settings import Matcher, MatchSettings, Pair, Verdict
    from pyreason.proofs.proof import Proof, Step
    from pyreason.reasoner import Reasoner
    from pyreason.workers import Workers

__all__ = [
    "Answer",
    "Answers",
    "ChoiceSettings",
    "Compound",
    "Example",
    "InputError",
    "LabelSettings",
    "MatchSettings",
    "Matcher",
    "MiningSettings",
    "OverBudget",
    "Pair",
    "Proof",
    "PyreasonError",
    "Question",
    "Reasoner",
    "SetupError",
    "Step",
    "String",
    "Student",
    "StudentSettings",
    "TrainingSettings",
    "Var",
    "Verdict",
    "Workers",
    "train_student",
]

# Each is imported when it is first used, so that `pyreason --help` does not wait for NumPy.
_MODULES = MappingProxyType(
    {
        "abduction.examples": ("Example",),
        "abduction.questions": ("Question",),
        "abduction.settings": ("ChoiceSettings",),
        "answers": ("Answer", "Answers"),
        "distill.settings": ("StudentSettings",),
        "distill.student": ("Student",),
        "distill.teachers": ("LabelSettings",),
        "distill.training": ("train_student",),
        "errors": ("InputError", "OverBudget", "PyreasonError", "SetupError"),
        "language.terms": ("Compound", "String", "Var"),
        "learning.settings": ("MiningSettings", "TrainingSettings"),
        "matching.settings": ("Matcher", "MatchSettings", "Pair", "Verdict"),
        "proofs.proof": ("Proof", "Step"),
        "reasoner": ("Reasoner",),
        "workers": ("Workers",),
    }
)


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"pyreason.{module}"), name)
    raise AttributeError(f"module 'pyreason' has no attribute {name!r}")
