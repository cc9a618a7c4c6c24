"""What `:set` changes."""

from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import cast, get_args

from pyreason.budget import DEFAULT_SECONDS
from pyreason.engine.grounding import Scoring
from pyreason.errors import InputError

SETTING_VALUES = MappingProxyType(
    {"soft": ("on", "off"), "score": get_args(Scoring), "proofs": (), "limit": (), "timeout": ()}
)


@dataclass(frozen=True)
class Settings:
    soft: bool = False
    score: Scoring = "prob"
    proofs: int = 1
    limit: int = 10
    timeout: float | None = None

    def changed(self, name: str, value: str) -> "Settings":
        if name == "soft" and value in SETTING_VALUES[name]:
            return replace(self, soft=value == "on")
        if name == "score" and value in SETTING_VALUES[name]:
            return replace(self, score=cast(Scoring, value))
        if name in ("proofs", "limit") and value.isdecimal() and len(value) < 10:
            return replace(self, proofs=int(value)) if name == "proofs" else replace(self, limit=int(value))
        if name == "timeout" and value.replace(".", "", 1).isdecimal() and 0 < float(value) <= 1e9:
            return replace(self, timeout=float(value))
        if name not in SETTING_VALUES:
            raise InputError(f"there is no setting {name!r}; choose from {', '.join(SETTING_VALUES)}")
        number = "a positive number of seconds" if name == "timeout" else "a whole number"
        raise InputError(f"{name} takes {' or '.join(SETTING_VALUES[name]) or number}")

    def __str__(self) -> str:
        shown = vars(self) | {"soft": "on" if self.soft else "off", "timeout": f"{self.timeout or DEFAULT_SECONDS:g}"}
        return ", ".join(f"{name} {value}" for name, value in shown.items())
