"""The progress bar of long work."""

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A bar on stderr that appears once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(desc=description, total=total, unit=unit, unit_scale=True, delay=1, mininterval=0.5, leave=False)
