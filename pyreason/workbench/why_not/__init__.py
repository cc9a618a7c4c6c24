"""Says why a goal has no proof."""
