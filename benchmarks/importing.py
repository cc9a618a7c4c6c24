"""Importing 3.4 million facts, against SWI-Prolog consulting the same facts."""

import json
import sys
import tempfile
from pathlib import Path

from inputs import large_kb, large_table
from measuring import PYREASON, parse_arguments, report, run_command

COUNT_FACTS = (
    "aggregate_all(sum(N), (source_file(P, F), file_base_name(F, 'facts.pl'), functor(P, _, 2), "
    "predicate_property(P, number_of_clauses(N))), Sum), print(Sum)"
)


def write_plain_facts(kb_folder, path):
    """The Prolog export without its probabilities, which would double the peer's work."""
    export = path.with_name("export.pl")
    run_command(PYREASON, "kb", "export", "--kb", kb_folder, "-o", export)
    with export.open("rb") as lines, path.open("wb") as plain:
        plain.writelines(line for line in lines if not line.startswith((b"fact_probability(", b":- multifile")))


def main():
    arguments = parse_arguments(__doc__)
    table = large_table(arguments)
    with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
        facts = Path(scratch, "facts.pl")
        write_plain_facts(large_kb(arguments), facts)
        ours = run_command(PYREASON, "kb", "import", table, "--kb", Path(scratch, "kb"), "--format", "json")
        peer = run_command("swipl", "-g", COUNT_FACTS, "-t", "halt", facts)
    count = json.loads(ours.stdout)["facts"]
    if count != int(peer.stdout):
        sys.exit(f"pyreason holds {count} facts, and SWI-Prolog {peer.stdout}")
    report(f"importing {count:,} facts", ours.seconds, "SWI-Prolog", peer.seconds)
    print(f"peak memory: pyreason {ours.peak_megabytes:.0f} MB, SWI-Prolog {peer.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
