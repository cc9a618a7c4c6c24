"""Weak matching: the encoder, the index and the match score."""
