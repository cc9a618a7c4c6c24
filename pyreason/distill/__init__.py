"""Soft labels from the reasoner, and students that learn from them."""
