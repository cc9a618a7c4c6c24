"""The rule language: terms, clauses and programs."""
