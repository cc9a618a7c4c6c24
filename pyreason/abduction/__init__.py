"""Choosing among hypotheses by how well a knowledge base explains each."""
