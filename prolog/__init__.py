"""The SWI-Prolog modules, installed as `pyreason.prolog`."""
