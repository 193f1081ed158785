"""Taxonomies of fallacies: the built-in ones and users' own, all read from one TOML format."""

import tomllib
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from .errors import InputError, invalid, unknown
from .home import data_folder, is_name

NO_FALLACY = "no_fallacy"
BUILT_IN = ("general", "logic", "argotario", "reddit", "elecdeb", "propaganda", "mafalda", "covid")

_FORMAT = 1
_MAX_BYTES = 1_000_000
_DATA = Path(__file__).with_name("data")

_Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=64)]
_Words = Annotated[str, Field(min_length=1)]


def name_key(name: str) -> str:
    """`name` without case, spaces or punctuation: names with equal keys are the same name."""
    return "".join(c for c in name.casefold() if c.isalnum())


class Label(BaseModel):
    """One fallacy, or the absence of any."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    id: _Id
    name: _Words
    aliases: tuple[_Words, ...] = ()
    definition: _Words
    logical_form: str = ""
    legitimate_when: str = ""
    includes: tuple[_Id, ...] = Field(default=(), description="Finer labels that count as this.")


class Taxonomy(BaseModel):
    """The labels that a scheme chooses from, in the order in which prompts list them."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: _Words
    labels: tuple[Label, ...]

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if len(self.labels) < 2:
            raise ValueError("labels: list at least two")
        places: dict[str, int] = {}
        named: dict[str, int] = {}
        included: dict[str, int] = {}
        for at, label in enumerate(self.labels):
            if (first := places.setdefault(label.id, at)) != at:
                raise ValueError(f"labels[{at}].id: {label.id!r} is also labels[{first}].id")
            fields = {"id": [label.id], "name": [label.name], "aliases": label.aliases}
            for field, name in ((f, n) for f, names in fields.items() for n in names):
                where = f"labels[{at}].{field}: {name!r}"
                if not name_key(name):
                    raise ValueError(f"{where} needs a letter or a digit")
                if (first := named.setdefault(name_key(name), at)) != at:
                    raise ValueError(f"{where} already names {self.ids[first]!r}")
            for finer in label.includes:
                if (first := included.setdefault(finer, at)) != at:
                    where = f"labels[{at}].includes: {finer!r}"
                    raise ValueError(f"{where} is already included in {self.ids[first]!r}")
        return self

    @property
    def ids(self) -> tuple[str, ...]:
        """The labels' ids, in order."""
        return tuple(label.id for label in self.labels)

    @property
    def allows_no_fallacy(self) -> bool:
        """Whether a sound text has a right answer here."""
        return NO_FALLACY in self.ids

    def label(self, id: str) -> Label:
        """The label with this id. Any other id is an `InputError`."""
        if id not in self._by_id:
            raise unknown(f"{self.name} label", id, self.ids)
        return self._by_id[id]

    def resolve(self, name: str) -> str | None:
        """The id for an id, name or alias, whatever its case and punctuation; else None."""
        return self._ids_by_key.get(name_key(name))

    def covering(self, id: str) -> str | None:
        """The label here that another taxonomy's label counts as; None if there is none."""
        if id in self._by_id:
            return id
        return next((label.id for label in self.labels if id in label.includes), None)

    @cached_property
    def _by_id(self) -> dict[str, Label]:
        return {label.id: label for label in self.labels}

    @cached_property
    def _ids_by_key(self) -> dict[str, str]:
        return {name_key(n): x.id for x in self.labels for n in (x.id, x.name, *x.aliases)}


def load_taxonomy(source: str | Path | Taxonomy) -> Taxonomy:
    """The taxonomy with this name (built in or installed), or the one in this TOML file."""
    if isinstance(source, Taxonomy):
        return source
    if isinstance(source, str) and is_name(source):
        return taxonomy_named(source)
    return _read(Path(source).expanduser())


def taxonomy_named(name: str) -> Taxonomy:
    """A built-in or installed taxonomy. It never opens a path, so served graphs can use it."""
    if name in BUILT_IN:
        return _built_in(name)
    folder = data_folder("taxonomies")
    if is_name(name) and (path := folder / f"{name}.toml").is_file():
        return _read(path)
    raise unknown("taxonomy", name, [*BUILT_IN, *(p.stem for p in folder.glob("*.toml"))])


@cache
def _built_in(name: str) -> Taxonomy:
    return _read(_DATA / "taxonomies" / f"{name}.toml")


@cache
def _shared() -> dict[str, dict[str, Any]]:
    return tomllib.loads((_DATA / "fallacies.toml").read_text(encoding="utf-8"))


def _read(path: Path) -> Taxonomy:
    what = f"taxonomy {path.name}"
    try:
        with path.open("rb") as file:
            raw = file.read(_MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read the taxonomy {path}: {cause}. Check the path.") from error
    return _parsed(raw, path.stem, what)


@lru_cache(maxsize=16)
def _parsed(raw: bytes, name: str, what: str) -> Taxonomy:
    if len(raw) > _MAX_BYTES:
        raise InputError(f"Invalid {what}: a taxonomy file holds at most 1 MB.")
    try:
        table = tomllib.loads(raw.decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"Invalid {what}: it isn't TOML in UTF-8: {error}.") from error
    if (version := table.pop("format", _FORMAT)) != _FORMAT:
        cure = "Upgrade Rhetograph if the file comes from a newer version."
        raise InputError(f"Invalid {what}: format: expected {_FORMAT}, not {version!r}. {cure}")
    if isinstance(labels := table.get("labels"), list):
        table["labels"] = [_completed(label, labels) for label in labels]
    try:
        return Taxonomy.model_validate({"name": name, **table})
    except ValidationError as error:
        raise invalid(what, error) from error


def _completed(label: Any, labels: list[Any]) -> Any:
    """`label` with its omitted fields filled in. Faults are left for validation to name."""
    if not isinstance(label, dict) or not isinstance(id := label.get("id"), str):
        return label
    inherited = {"name": id.replace("_", " ").capitalize(), **_shared().get(id, {})}
    if id not in _shared():
        return inherited | label
    others = [other for other in labels if other is not label and isinstance(other, dict)]
    # What the file itself says wins, so that it can split a built-in label in two.
    for field, rivals in (("aliases", ("id", "name", "aliases")), ("includes", ("id", "includes"))):
        taken = {name_key(n) for x in others for rival in rivals for n in _listed(x.get(rival))}
        inherited[field] = [n for n in inherited.get(field, ()) if name_key(n) not in taken]
    return inherited | label


def _listed(value: Any) -> list[str]:
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, str)]
