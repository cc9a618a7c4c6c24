"""The two grounders that fill a proof graph, and the planning before them."""
