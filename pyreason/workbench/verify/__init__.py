"""Checks an exported proof against the rules and the knowledge base."""
