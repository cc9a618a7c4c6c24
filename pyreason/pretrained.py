"""Loading a pretrained model from a folder, the hub, or the hub's cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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


def token_encoder(name: str, role: str) -> tuple[Any, Any]:
    """The tokenizer and the model. No code of the model's own is run."""
    with loading(name, role) as is_local:
        source: dict[str, Any] = {"local_files_only": is_local, "trust_remote_code": False}
        # On a CPU, plain attention trains half as fast again as the fused kind.
        model = transformers.AutoModel.from_pretrained(name, dtype="float32", attn_implementation="eager", **source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    if model.config.is_encoder_decoder:
        raise SetupError(f"{name} is a sequence-to-sequence model; name an encoder, such as BERT")
    return tokenizer, model


def _is_hub_reachable(name: str) -> bool:
    address = huggingface_hub.hf_hub_url(name, "config.json")
    try:
        huggingface_hub.get_session().head(address, timeout=_SECONDS_TO_ANSWER)
    except Exception:  # Its HTTP library differs between versions.
        return False
    return True
