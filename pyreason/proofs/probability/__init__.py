"""ProbLog's semantics on the proof graph: exact where that is within reach, and sound bounds elsewhere."""

from pyreason.proofs.probability.questions import probabilities

__all__ = ["probabilities"]
