"""Which of a job's rows its weights have seen."""

from collections.abc import Iterable

from ..classifiers.encoder import Weights


def trained_on_warning(weights: Weights, texts: Iterable[object]) -> list[str]:
    """What to say of these rows, if the weights were trained on any."""
    marks = [isinstance(text, str) and weights.was_trained_on(text) for text in texts]
    warning = (
        f"The weights {weights.name!r} were trained on the text of {sum(marks):,} of these "
        f"{len(marks):,} rows. They do better on those than on new text."
    )
    return [warning] * any(marks)
