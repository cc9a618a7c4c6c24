"""The trained reasoner: tuned node vectors, a steered beam, and a ranker over all the evidence."""
