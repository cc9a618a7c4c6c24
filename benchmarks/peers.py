"""Other Datalog engines, each run in a process of its own: `python peers.py PEER FOLDER [ANSWERS]`.

The folder holds the program in each peer's language, and the facts. It prints how many seconds the reasoning took
once the facts were loaded; for Nemo, which reads facts as it reasons, that includes reading them.
"""

import sys
import time
from pathlib import Path


def swipl_command(folder, answers=None):
    report = "statistics(cputime, T0), aggregate_all(count, goal(_), _), statistics(cputime, T1), T is T1 - T0"
    listing = f"tell('{answers}'), forall(goal(Row), (atomic_list_concat(Row, ' ', Line), writeln(Line))), told"
    goal = f"{report}, writeln(T)" + (f", {listing}" if answers else "")
    return ["swipl", "--table-space=8g", "--stack-limit=4g", "-g", goal, "-t", "halt", folder / "swipl.pl"]


def clingo(folder):
    import clingo

    control = clingo.Control(["--warn=none"])
    control.load(str(folder / "facts.pl"))
    control.ground()
    control.add("rules", [], (folder / "clingo.lp").read_text())
    start = time.perf_counter()
    control.ground([("rules", [])])
    seconds = time.perf_counter() - start
    return seconds, _clingo_rows(control)


def _clingo_rows(control):
    atoms = control.symbolic_atoms
    (arity,) = (arity for name, arity, _ in atoms.signatures if name == "answer")
    for atom in atoms.by_signature("answer", arity):
        yield map(str, atom.symbol.arguments)


def nemo(folder):
    from nmo_python import NemoEngine, load_file

    start = time.perf_counter()
    engine = NemoEngine(load_file(str(folder / "nemo.rls")))
    engine.reason()
    seconds = time.perf_counter() - start
    rows = ((str(value).strip("<>") for value in row) for row in engine.result("answer"))
    return seconds, rows


def duckdb(folder):
    import duckdb

    database = duckdb.connect()
    for table in folder.glob("*.csv"):
        database.execute(f"create table {table.stem} as from read_csv('{table}', header=false, names=['a', 'b'])")
    start = time.perf_counter()
    database.execute("create table answer as " + (folder / "duckdb.sql").read_text())
    seconds = time.perf_counter() - start
    return seconds, iter(database.execute("from answer").fetchone, None)


if __name__ == "__main__":
    peer, folder, *answers = sys.argv[1:]
    seconds, rows = {"clingo": clingo, "nemo": nemo, "duckdb": duckdb}[peer](Path(folder))
    print(seconds)
    if answers:
        Path(answers[0]).write_text("".join(" ".join(row) + "\n" for row in rows))
