"""The model card that is saved with the weights."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ...classifiers.encoder import Manifest


def model_card(name: str, manifest: Manifest) -> str:
    """The manifest as Markdown."""
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"text": _text, "percent": lambda value: f"{100 * value:.1f}"}
    template = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(name=name, **dict(manifest))


def _text(value: object) -> str:
    """A user's label or file name, which must not end a cell or start a tag or a link."""
    return " ".join(str(value).split()).translate({ord(mark): f"\\{mark}" for mark in "\\|<[`*"})
