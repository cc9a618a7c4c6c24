"""Which file a user means by the name of some rules."""

from pathlib import Path

from pyreason.errors import InputError
from pyreason.kb.store import FACTS_FILE
from pyreason.places import shipped_file

STOCK_RULES = ("conceptnet", "atomic")


def rule_path(name: str) -> str | Path:
    """The file of a stock library, unless a file has that name. Any other name stays as the user wrote it."""
    if "(" in name and name.rstrip().endswith("."):
        raise InputError("expected the name of a rule file; in Python, rules as text go in `source`")
    if name in (*STOCK_RULES, "bonds") and not Path(name).is_file():
        return shipped_file("rules", f"{name}.pl")
    if Path(name, FACTS_FILE).is_file():
        raise InputError("is a knowledge base, not a rule file; give it with --kb, or in Python as `kb`", name)
    if name.lower().endswith((".csv", ".tsv")):
        raise InputError("is a table, not a rule file; import it with `pyreason kb import FILE --kb DIR`", name)
    return name
