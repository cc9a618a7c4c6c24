"""Stock rules and the starter KB, installed as `pyreason.rules`."""
