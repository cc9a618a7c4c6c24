"""Where pyreason finds the files it ships, and where it keeps what it can rebuild."""

import os
from importlib import import_module
from pathlib import Path


def shipped_file(folder: str, name: str) -> Path:
    """A file of `prolog/` or `rules/`."""
    return Path(import_module(f"pyreason.{folder}").__path__[0], name)


def cache_folder() -> Path:
    """`$PYREASON_CACHE`, or the user's cache folder. All that is in it can be deleted."""
    if named := os.environ.get("PYREASON_CACHE"):
        return Path(named)
    import platformdirs

    return platformdirs.user_cache_path("pyreason")


def is_writable(folder: Path) -> bool:
    """Whether files can be made in a folder, which need not exist yet."""
    return os.access(next(path for path in (folder, *folder.absolute().parents) if path.exists()), os.W_OK)


def portable_name(model: str) -> str:
    """A model's name on the hub, or the absolute path of its folder."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model
