"""Learning rules and models from a knowledge base, and completing it."""
