"""Finding a model's files: in a folder, in the download cache, or on the Hugging Face Hub."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import InputError, ModelError

# Safetensors only, and no code: neither a pickle nor a repository's own Python is ever fetched.
_DESCRIPTION = ["*.json", "*.jinja", "*.txt", "tokenizer.model"]
_WEIGHTS = ["model*.safetensors"]


def is_repository_name(source: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source) is not None


def model_folder(source: str, *, weights: bool) -> Path:
    """The folder of `source`, downloading what is missing. Without `weights`, that is small."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        if not is_repository_name(source):
            raise InputError(
                f"Unknown model 'hf:{source}': no such folder, and no repository name."
            )
        folder = _snapshot(source, weights)
    if not (folder / "config.json").is_file():
        raise ModelError(f"hf:{source} has no config.json, so it isn't a transformers model.")
    if weights and not weight_files(folder):
        raise ModelError(
            f"hf:{source} has no complete safetensors weights. Other formats aren't loaded: "
            "convert it, or serve it and use an openai: model."
        )
    return folder


def local_weights(source: str, revision: str | None = None) -> list[Path]:
    """The files of its weights, in its folder or in the download cache."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(source).expanduser()
    if not folder.is_dir() and is_repository_name(source):
        with suppress(ValueError):
            config = try_to_load_from_cache(source, "config.json", revision=revision)
            folder = Path(config).parent if isinstance(config, str) else folder
    return weight_files(folder)


def weight_files(folder: Path) -> list[Path]:
    """The files of the weights, or none unless all are there."""
    index = folder / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ()
    files = [folder / name for name in sorted(set(shards)) or ["model.safetensors"]]
    return files if all(file.is_file() for file in files) else []


def fingerprint(folder: Path) -> str:
    """What changes when the model in `folder` does."""
    files = sorted(file for file in folder.resolve().iterdir() if file.is_file())
    marks = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(marks).encode()).hexdigest()


def _snapshot(repository: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(repository, "config.json")
        # A model that is already here starts without the network.
        if isinstance(config, str):
            folder = Path(config).parent
            if weight_files(folder) and (folder / "tokenizer_config.json").is_file():
                return folder
        patterns = _DESCRIPTION + _WEIGHTS if weights else _DESCRIPTION
        return Path(snapshot_download(repository, allow_patterns=patterns, ignore_patterns="*/*"))
    except HFValidationError as error:
        raise InputError(f"Unknown model 'hf:{repository}': {error}") from None
    except Exception as error:
        detail = " ".join(str(error).split())[:300]
        raise ModelError(
            f"The model hf:{repository} was not found or couldn't be downloaded. Check its name, "
            f"the connection and the free disk space, and HF_TOKEN if it is gated. ({detail})"
        ) from error
