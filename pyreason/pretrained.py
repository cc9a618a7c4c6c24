"""Loading a pretrained model from a folder, the hub, or the hub's cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
import transformers

from pyreason.errors import SetupError

_SECONDS_TO_ANSWER = 20


@contextmanager
def loading(name: str, role: str) -> Iterator[bool]:
    """Yields the value for `local_files_only`, and explains whatever fails in the block.

    With no network, the hub's client would retry each file for half a minute, even one that it has cached.
    """
    transformers.logging.disable_progress_bar()
    try:
        yield Path(name).is_dir() or not _is_hub_reachable(name)
    except Exception as error:  # The hub, transformers and safetensors have no common root.
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"cannot load the {role} {name}: {cause}\n"
            "Check the name, and connect to the network once to download it. "
            "Or copy the model's folder to this machine, and give its path in place of the name."
        ) from error


def _is_hub_reachable(name: str) -> bool:
    address = huggingface_hub.hf_hub_url(name, "config.json")
    try:
        huggingface_hub.get_session().head(address, timeout=_SECONDS_TO_ANSWER)
    except Exception:  # Its HTTP library differs between versions.
        return False
    return True
