"""A model loaded into this process, once."""

import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging as transformers_logging

from ...schemas.errors import ModelError, RhetographError
from ..scope import current_scope
from .files import fingerprint, model_folder
from .forward import Forward, PackedForward, Piece, can_pack
from .hardware import Plan, check_fit, plan_for
from .linear import compact
from .prefix_files import PrefixFiles
from .scheduler import Scheduler
from .stock import StockForward, fitting_forward
from .template import Template

# The models that were measured to give float32's label in int8 on at least 95 rows in 100.
_INT8_AGREES = frozenset({"HuggingFaceTB/SmolLM3-3B"})

_engines: dict[str, "Engine"] = {}
_lock = threading.RLock()


def engine_for(source: str) -> "Engine":
    """The process's one engine for a repository or folder."""
    folder = Path(source).expanduser()
    key = str(folder.resolve()) if folder.is_dir() else source
    if key not in _engines:
        with _lock:
            if key not in _engines:
                _engines[key] = Engine(source)
    return _engines[key]


class Engine:
    """A model's tokenizer and limits, and from its first use on, its weights."""

    def __init__(self, source: str) -> None:
        self.source = source
        folder = model_folder(source, weights=False)
        try:
            self._config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:
            raise self._unloadable(error) from error
        self.template = Template(tokenizer, source)
        text_config = self._config.get_text_config()
        self.window: int = getattr(text_config, "max_position_embeddings", None) or 4096
        endings = [tokenizer.eos_token_id, getattr(text_config, "eos_token_id", None)]
        if (folder / "generation_config.json").is_file():
            endings.append(GenerationConfig.from_pretrained(folder).eos_token_id)
        self.endings = frozenset[Any](
            token for entry in endings for token in (entry if isinstance(entry, list) else [entry])
        ) - {None}
        self._scheduler: Scheduler | None = None

    @property
    def scheduler(self) -> Scheduler:
        if self._scheduler is None:
            with _lock:
                try:
                    self._scheduler = self._scheduler or self._start()
                except RhetographError:
                    raise
                except Exception as error:
                    raise self._unloadable(error) from error
        return self._scheduler

    @cached_property
    def vocabulary(self) -> Any:
        """The tokenizer as llguidance needs it."""
        from llguidance.hf import from_tokenizer

        return from_tokenizer(self.template.tokenizer)

    def _start(self) -> Scheduler:
        current_scope().progress(f"loading {self.source}")
        with torch.device("meta"):
            empty = AutoModelForCausalLM.from_config(self._config, trust_remote_code=False)
        parameters = empty.num_parameters()
        plan = plan_for(
            parameters, packable=can_pack(empty), int8_agrees=self.source in _INT8_AGREES
        )
        check_fit(self.source, parameters, plan)
        folder = model_folder(self.source, weights=True)
        forward = self._load(folder, plan)
        with torch.inference_mode():
            [(chunk, _)] = forward([Piece([], [0], [], [])])
        kept = " tokens" * isinstance(forward, StockForward)
        files = PrefixFiles(f"{fingerprint(folder)} {plan}{kept}", plan.device)
        return Scheduler(forward, files, token_bytes=chunk.nbytes)

    def _load(self, folder: Path, plan: Plan) -> Forward:
        # Mapping the files takes no time, so a bar for it is only noise.
        had_bars = transformers_logging.is_progress_bar_enabled()
        transformers_logging.disable_progress_bar()
        try:
            loaded: Any = AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=plan.storage,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        finally:
            if had_bars:
                transformers_logging.enable_progress_bar()
        model, report = loaded
        if report["missing_keys"]:
            # Transformers would fill them at random, and the model would answer all the same.
            raise ModelError(
                f"hf:{self.source} lacks weights, such as {min(report['missing_keys'])}."
            )
        if not plan.packed:
            return fitting_forward(model.to(plan.device))
        if plan.storage != torch.float32:
            compact(model, folder, plan)
        return PackedForward(model, plan)

    def _unloadable(self, error: Exception) -> ModelError:
        detail = " ".join(str(error).split())[:300]
        return ModelError(
            f"hf:{self.source} can't be run in this process ({detail}). It must be a causal "
            "transformer that needs no code of its own. Else serve it, and use an openai: model."
        )
