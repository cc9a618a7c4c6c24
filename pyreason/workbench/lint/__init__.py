"""Finds likely mistakes in rule files."""
