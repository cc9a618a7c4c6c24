"""A commonsense reasoner: Prolog rules, weak unification and proofs over ConceptNet and ATOMIC."""
