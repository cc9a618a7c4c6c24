"""The proof graph and what is read off it: scores, bounds and proof trees."""
