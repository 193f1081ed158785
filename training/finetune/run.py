"""`train`: from labelled rows to weights with a name."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...classifiers.encoder import Manifest
from ...classifiers.encoder.bases import base_folder, resolve_base
from ...classifiers.encoder.keeping import claiming, install
from ...classifiers.encoder.weights import CARD, HASHES, MANIFEST, TENSORS, text_hash
from ...models.scope import call_scope, current_scope
from ...schemas.errors import InputError, unknown
from ...schemas.taxonomy import Taxonomy, load_taxonomy
from .card import model_card
from .folders import checkpoint_file
from .preparing import prepare
from .recipes import choose_recipe, fitted, recipe_meant
from .rows import Rows
from .sources import Source, read_source
from .tables import TableOptions
from .tasks import HEADS

if TYPE_CHECKING:
    from .learning import Job, Learned


def train(
    name: str,
    *sources: Source,
    base: str | Path | None = None,
    recipe: str = "default",
    task: str | None = None,
    taxonomy: str | Path | Taxonomy | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    label_column: str | Sequence[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
    warn: Callable[[str], None] | None = None,
    **settings: float | None,
) -> dict[str, Any]:
    """Fit a classifier to labelled rows, and keep the weights under `name`.

    A source is a data set's name, a table's path, a `Dataset` or `Rows`. Sources of several tasks
    share one encoder, with a head each. `settings` change the recipe: `layers`, `tuned_layers`,
    `epochs`, `rate`, `rank`, `ridge`, `context`. `progress` hears how far the run is, and `warn` of
    rows that are left out before the long part begins. The same call resumes an interrupted run.

    Returns the manifest's fields, with `scores` on held-out rows, and the `disputed` ones of them.
    """
    started = time.monotonic(), time.process_time()
    if not sources:
        raise InputError("Name at least one file or data set to train on.")
    if task not in (None, *HEADS):
        raise unknown("task", task, HEADS)
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    if not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number from 0, not {seed}.")
    changes = {"base": base and str(base), **settings}
    choose_recipe(recipe_meant(recipe, False, changes), False, changes)
    labels = load_taxonomy(taxonomy) if taxonomy else None
    columns = [label_column] if isinstance(label_column, str) else label_column or ()
    options = TableOptions(task, labels, text_column, columns, encoding)
    with claiming(name), call_scope(progress=progress or current_scope().progress):
        current_scope().progress("reading the rows")
        prepared = prepare(_read(sources, options, limit, seed), labels, seed)
        if warn:
            for warning in prepared.warnings:
                warn(warning)
        pairs = prepared.heads[0].reads == "pair"
        recipe = recipe_meant(recipe, pairs, changes)
        chosen = choose_recipe(recipe, pairs, changes)
        if chosen.method == "written" and [head.name for head in prepared.heads] != ["fallacy"]:
            raise InputError(f"The recipe {recipe} learns only fallacies. Use the default one.")
        pinned = resolve_base(chosen.base)
        folder = base_folder(pinned)
        chosen, layout = fitted(chosen, folder, pairs)

        from .checkpoints import Checkpoint
        from .learning import Job, learn

        run = repr((prepared.rows, prepared.heads, chosen, pinned, layout, seed))
        checkpoint = Checkpoint(checkpoint_file(name), hashlib.sha256(run.encode()).hexdigest())
        job = Job(prepared, chosen, pinned, folder, layout, seed, checkpoint)
        learned = learn(job)
        manifest, disputed = _described(job, learned, recipe)
        hashes = sorted({text_hash(row.text) for row in prepared.rows if not row.held_out})
        texts = {
            MANIFEST: manifest.model_dump_json(indent=1),
            HASHES: "\n".join(hashes),
            CARD: model_card(name, manifest).rstrip(),
        }
        files = {file: f"{text}\n".encode(errors="replace") for file, text in texts.items()}
        weights = install(name, {TENSORS: learned.tensors, **files})
        checkpoint.path.unlink(missing_ok=True)
    return weights.summary() | {
        "disputed": disputed,
        "resumed_from_step": learned.resumed,
        "seconds": round(time.monotonic() - started[0], 1),
        "cpu_seconds": round(time.process_time() - started[1], 1),
    }


def _read(
    sources: Sequence[Source], options: TableOptions, limit: int | None, seed: int
) -> list[Rows]:
    found: dict[str, Rows] = {}
    for at, source in enumerate(sources, 1):
        rows = read_source(source, options, limit, seed)
        name = f"{rows.name} ({at})" if rows.name in found else rows.name
        found[name] = replace(rows, name=name, rows=[replace(r, source=name) for r in rows.rows])
    return list(found.values())


def _described(
    job: "Job", learned: "Learned", recipe: str
) -> tuple[Manifest, list[dict[str, Any]]]:
    from .scoring import disputed, score, with_thresholds

    heads = [with_thresholds(head, *learned.held_out[head.name]) for head in job.prepared.heads]
    trained = [row for row in job.prepared.rows if not row.held_out]
    scores = {
        h.name: score(h, *learned.held_out[h.name], [r for r in trained if r.head == h.name])
        for h in heads
    }
    beaten = [
        f"On held-out rows, the head {name!r} doesn't beat a constant answer. Don't rely on it: "
        "add rows, or check that the text alone tells the label."
        for name, found in scores.items()
        if not found["beats_constant"]
    ]
    state = learned.state
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        base=job.base,
        layout=job.layout,
        heads=tuple(heads),
        sha256=hashlib.sha256(learned.tensors).hexdigest(),
        sources=tuple(job.prepared.sources),
        settings={
            "recipe": recipe,
            **job.recipe.settings(),
            "epochs": learned.epochs,
            "kept_epoch": next(
                (x["epoch"] for x in state.history if x["step"] == state.best_step), 0
            ),
            "seed": job.seed,
            "device": learned.device,
            "precision": learned.precision,
            "history": state.history,
        },
        scores=scores,
        warnings=(*job.prepared.warnings, *learned.warnings, *beaten),
    )
    return manifest, [row for h in heads for row in disputed(h, *learned.held_out[h.name])]
