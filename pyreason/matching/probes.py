"""A fixed set of phrase pairs, from unrelated to alike, on which encoders are checked and compared."""

from pathlib import Path

DATA_FOLDER = Path(__file__).with_name("data")


def probe_pairs() -> list[list[str]]:
    return [line.split("\t") for line in (DATA_FOLDER / "probes.tsv").read_text("utf-8").splitlines()]
