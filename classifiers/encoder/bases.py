"""Getting a base model's files: from a folder, the download cache or the Hugging Face Hub."""

import hashlib
from pathlib import Path

from ...models.local.files import is_repository_name, weight_files
from ...models.scope import current_scope
from ...schemas.errors import InputError, ModelError
from .manifest import Base

# Safetensors only, and no code: neither a pickle nor a repository's own Python is ever fetched.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_TOKENIZERS = ("tokenizer.json", "vocab.txt", "vocab.json", "spm.model", "spiece.model")
_SAMPLE_BYTES = 1 << 20


def resolve_base(source: str) -> Base:
    """The base that a user named, pinned to the revision that is here, or else the newest."""
    source = source.removeprefix("hf:")
    if (folder := Path(source).expanduser()).is_dir():
        return Base(source=str(folder.resolve()), revision=_fingerprint(_checked(source, folder)))
    if not is_repository_name(source):
        raise InputError(f"Unknown base {source!r}: no such folder, and no repository's name.")
    return Base(source=source, revision=_snapshot(source, None).name)


def base_folder(base: Base) -> Path:
    """The folder with exactly this revision. It needs the network only the first time."""
    if is_repository_name(base.source):
        return _snapshot(base.source, base.revision)
    folder = Path(base.source)
    if not (_complete(folder) and _fingerprint(folder) == base.revision):
        raise ModelError(
            f"These weights were trained over the base model in {folder}, which is missing or has "
            "changed. Put it back, or train again."
        )
    return folder


def _snapshot(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision)
        if isinstance(config, str) and _complete(Path(config).parent):
            return Path(config).parent
        current_scope().progress(f"downloading {repository}")
        folder = snapshot_download(
            repository, revision=revision, allow_patterns=_FILES, ignore_patterns="*/*"
        )
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"Unknown base {repository!r}: it is no folder, and the Hugging Face Hub doesn't offer "
            "it. Check its name, and HF_TOKEN if it is private or gated."
        ) from error
    except Exception as error:
        pinned = f" --revision {revision}" if revision else ""
        raise ModelError(
            f"The base model {repository} isn't on this machine, and couldn't be downloaded. Check "
            "its name, the connection and the free disk space. Without a network, run `hf download "
            f"{repository}{pinned}` elsewhere, and copy that machine's Hugging Face cache here. "
            f"({' '.join(str(error).split())[:200]})",
            "unreachable",
        ) from error
    return _checked(repository, Path(folder))


def _complete(folder: Path) -> bool:
    has_tokenizer = any((folder / name).is_file() for name in _TOKENIZERS)
    return has_tokenizer and (folder / "config.json").is_file() and bool(weight_files(folder))


def _checked(source: str, folder: Path) -> Path:
    if not _complete(folder):
        raise InputError(
            f"The base {source} lacks config.json, a tokenizer or safetensors weights. If its "
            "download was cut short, try again. Other formats aren't loaded."
        )
    return folder


def _fingerprint(folder: Path) -> str:
    """A hash that survives copying, from the config and both ends of each file of weights."""
    digest = hashlib.sha256((folder / "config.json").read_bytes())
    for path in weight_files(folder):
        with path.open("rb") as file:
            digest.update(file.read(_SAMPLE_BYTES))
            file.seek(max(0, path.stat().st_size - _SAMPLE_BYTES))
            digest.update(file.read())
    return digest.hexdigest()[:40]
