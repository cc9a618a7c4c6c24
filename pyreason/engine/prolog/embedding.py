"""The one module that touches pyswip.

A call is deterministic, takes only strings and is over when it returns. So no query is ever left open, and no text is
ever read as a query.
"""

import atexit
import ctypes
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pyreason.engine.prolog.wire import parse_reply
from pyreason.errors import InputError, PyreasonError, SetupError
from pyreason.places import shipped_file

_HOW_TO_INSTALL = """pyreason needs SWI-Prolog 9 or later, and found no `swipl` on the PATH. Install it with one of:
  sudo apt install swi-prolog-nox           (Debian, Ubuntu)
  brew install swi-prolog                   (macOS)
  conda install -c conda-forge swi-prolog   (anywhere)"""

# SWI-Prolog starts once in a process, whichever thread is first to need it. A finaliser may call while it is held.
_STARTING = threading.RLock()


def call(module: str, predicate: str, *texts: str) -> Any:
    """The reply of a predicate of `prolog/<module>.pl`, whose arguments are some strings and then that reply."""
    with _STARTING:
        core = _started()
        _load(module)
    status, reply = parse_reply(_invoke(core, "pyreason_wire", "serve", f"pyreason_{module}", predicate, *texts))
    if status != "ok":
        raise InputError(reply)
    return reply


@cache
def _started() -> Any:
    python_exit = sys.exit
    # SWI-Prolog loads the first `swi-prolog/init.pl` that it finds, and looks in XDG_CONFIG_HOME first.
    with _environment(PATH=_path_with_swipl(), XDG_CONFIG_HOME=str(shipped_file("prolog", ""))):
        try:
            from pyswip import core
        except Exception as error:
            raise SetupError(f"{_HOW_TO_INSTALL}\n(A `swipl` was there, but did not start: {error})") from error
    # pyswip's clean-up crashes when Prolog was started by a thread that has ended, and there is nothing to clean up.
    atexit.unregister(core.cleanupProlog)
    sys.exit = python_exit
    _invoke(core, "system", "use_module", str(shipped_file("prolog", "wire.pl")), replies=False)
    return core


@cache
def _load(module: str) -> None:
    _invoke(_started(), "pyreason_wire", "load", str(shipped_file("prolog", f"{module}.pl")), replies=False)


def _path_with_swipl() -> str:
    """pyswip looks only on the PATH, and an environment that is not activated may hold its own `swipl`."""
    path = os.environ.get("PATH", os.defpath)
    widened = os.pathsep.join([path, str(Path(sys.prefix, "bin")), "/Applications/SWI-Prolog.app/Contents/MacOS"])
    if not shutil.which("swipl", path=widened) and "LIBSWIPL_PATH" not in os.environ:
        raise SetupError(_HOW_TO_INSTALL)
    return widened


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _invoke(core: Any, module: str, predicate: str, *texts: str, replies: bool = True) -> str:
    try:
        encoded = [text.encode() for text in texts]
    except UnicodeEncodeError as error:
        raise InputError(f"the text is not valid Unicode: {error.object[error.start : error.end]!a}") from None
    with _frame(core):
        first = core.PL_new_term_refs(len(texts) + 1)
        for place, text in enumerate(encoded, first):
            core.PL_put_chars(place, core.PL_STRING | core.REP_UTF8, len(text), text)
        handle = core.PL_predicate(predicate.encode(), len(texts) + replies, module.encode())
        if not core.PL_call_predicate(None, core.PL_Q_NODEBUG | core.PL_Q_NORMAL, handle, first):
            raise PyreasonError(f"SWI-Prolog could not run {module}:{predicate}")
        if not replies:
            return ""
        reply = ctypes.c_char_p()
        with core.PL_STRINGS_MARK():
            core.PL_get_chars(first + len(texts), ctypes.byref(reply), core.CVT_STRING | core.REP_UTF8)
            return (reply.value or b"").decode(errors="surrogatepass")


@contextmanager
def _frame(core: Any) -> Iterator[None]:
    """Room for terms, on an engine that a worker thread has only for this call, so that none outlives its thread."""
    is_guest = core.PL_thread_self() < 0
    if is_guest and core.PL_thread_attach_engine(None) < 0:
        raise SetupError("this SWI-Prolog was built without threads, which pyreason needs")
    frame = core.PL_open_foreign_frame()
    try:
        yield
    finally:
        core.PL_discard_foreign_frame(frame)
        if is_guest:
            core._lib.PL_thread_destroy_engine()
