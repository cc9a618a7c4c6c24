"""Downloading a public knowledge base and importing it."""

import os
from hashlib import sha256
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch

from pyreason.errors import InputError
from pyreason.kb.building import current_knowledge_base
from pyreason.kb.downloads import DOWNLOADS
from pyreason.kb.importing import import_files
from pyreason.kb.summary import ImportSummary
from pyreason.places import cache_folder
from pyreason.progress import progress_bar

_TIMEOUT_SECONDS = 60


def fetch_knowledge_base(
    name: str, kb_path: str | os.PathLike[str], url: str | None = None, language: str = "en"
) -> ImportSummary:
    """Download one of `DOWNLOADS` into the cache, unless it is there, and import it. `url` names a mirror."""
    if name not in DOWNLOADS:
        raise InputError(f"there is no download called {name!r}; choose from {', '.join(DOWNLOADS)}")
    current_knowledge_base(Path(kb_path))
    file = _downloaded(url or DOWNLOADS[name], _file_name(DOWNLOADS[name]))
    try:
        return import_files([file], kb_path, language=language)
    except InputError as error:
        if error.file and error.file.startswith(str(file)):
            cause = f"{error.cause}\nTo download it again, delete {file}"
            raise InputError(cause, error.file, error.line) from error
        raise


def _downloaded(url: str, usual_name: str) -> Path:
    folder = cache_folder() / "downloads" / sha256(url.encode(errors="replace")).hexdigest()[:16]
    try:
        # The name's ending tells the importer how to unpack the file.
        name = _file_name(url) if PurePosixPath(_file_name(url)).suffix else usual_name
        with progress_bar(f"downloading {name}", 1, "B") as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT_SECONDS)
            return Path(pooch.create(folder, "", registry={name: None}, urls={name: url}).fetch(name, None, downloader))
    except (OSError, ValueError) as error:
        raise InputError(f"the download failed ({error}); name a mirror with --url, or import a copy", url) from error


def _file_name(url: str) -> str:
    return PurePosixPath(urlsplit(url).path).name
