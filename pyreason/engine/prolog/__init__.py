"""Embedded SWI-Prolog: it reads rule files, and grounds what Datalog cannot."""
