"""`rhetograph train`: fine-tune a small encoder on labelled rows."""

from typing import Annotated

import typer

from ..terminal.console import err, plain, print_json, print_warnings, showing_progress
from ..terminal.weights import print_trained
from .flags import EncodingFlag, JsonFlag, TaxonomyFlag

Option = typer.Option


def train(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call the weights.")],
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE|DATASET...",
            help="Tables with a text and a label, or names from `rhetograph data list`.",
        ),
    ],
    base: Annotated[
        str | None, Option(help="The model to start from: a Hugging Face repository or a folder.")
    ] = None,
    recipe: Annotated[
        str,
        Option(
            help="kernel, lora, head, or a paper's baseline: t5, bert. The default is kernel, "
            "or lora for stance and if you name a base or a setting of tuning."
        ),
    ] = "default",
    task: Annotated[
        str | None,
        Option(
            help="What a file's labels are: fallacy, persuasion, disinformation, stance, or labels "
            "for your own. By default it is told from them."
        ),
    ] = None,
    taxonomy: TaxonomyFlag = None,
    text_column: Annotated[str | None, Option(help="The column of the texts.")] = None,
    label_column: Annotated[
        list[str] | None, Option(help="The column of the labels. Repeat it for 0/1 columns.")
    ] = None,
    limit: Annotated[int | None, Option(help="The most rows to take from each source.")] = None,
    layers: Annotated[int | None, Option(help="How many of the base's layers to use.")] = None,
    tuned_layers: Annotated[
        int | None, Option(help="How many of those, from the top, to tune.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the rows.")] = None,
    rate: Annotated[float | None, Option(help="The learning rate.")] = None,
    rank: Annotated[int | None, Option(help="The rank of the LoRA adapters.")] = None,
    seed: Annotated[int, Option(help="Fixes the held-out rows and the order of training.")] = 0,
    encoding: EncodingFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a classifier on labelled rows, and score it. The same command resumes it."""
    from ...training.finetune.run import train as run

    told: list[str] = []

    def warn(warning: str) -> None:
        told.append(warning)
        print_warnings([warning])

    try:
        with showing_progress():
            summary = run(
                name,
                *sources,
                base=base,
                recipe=recipe,
                task=task,
                taxonomy=taxonomy,
                text_column=text_column,
                encoding=encoding,
                label_column=label_column,
                limit=limit,
                seed=seed,
                warn=warn,
                layers=layers,
                tuned_layers=tuned_layers,
                epochs=epochs,
                rate=rate,
                rank=rank,
            )
    except KeyboardInterrupt:
        err.print(plain("Stopped. The same command carries on from the last checkpoint."))
        raise typer.Exit(130) from None
    if as_json:
        print_json(summary)
    else:
        print_trained(summary)
    print_warnings(warning for warning in summary["warnings"] if warning not in told)
