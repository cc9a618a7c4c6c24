import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from pyreason.commands import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("PYREASON_DATA"):
        pytest.skip("PYREASON_DATA does not name the folder of public data sets")
    return Path(os.environ["PYREASON_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(request):
    """Apart from the user's cache, and kept between runs, since converting the encoder takes a while."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYREASON_CACHE", str(request.config.cache.mkdir("pyreason")))
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A job that a shell starts in the background ignores it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cli():
    """Run the command line in this process; the result has `stdout`, `stderr` and `exit_code`."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
