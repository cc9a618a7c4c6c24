"""Renderers of answers and proofs, one a format."""
