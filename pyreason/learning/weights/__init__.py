"""Fitting the weights of written rules, which ProbLog marks with `t(_)::`."""
