"""Loads a transformer from Hugging Face's hub or a folder."""

import logging
from pathlib import Path
from typing import Any

import transformers

from lexicast_shared.errors import SetupError


def load_transformer(name: str, remedy: str, kind: Any = None, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model. Only safetensors weights are read, and no code is run."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        model = (kind or transformers.AutoModel).from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype="float32", **options
        )
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False), model
    except Exception as error:
        failed = "read the model in" if Path(name).is_dir() else "download"
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise SetupError(f"could not {failed} {name} ({cause}). {remedy}") from error
