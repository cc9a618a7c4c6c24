"""From clauses to join plans: translation, rewrites for speed, weak marks and join order."""
