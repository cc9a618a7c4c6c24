"""Knowledge bases: the store, its importers and its exporters."""
