"""The catalogue: our own schemes, and those that installed packages add."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ...schemas.errors import InputError, unknown
from .scheme import Scheme

ENTRY_POINTS = "rhetograph.schemes"

_log = logging.getLogger("rhetograph")


class Catalogue(Mapping[str, Scheme]):
    """Every scheme by name. Plug-ins are imported when all are listed, or one of ours won't do."""

    def __init__(self) -> None:
        self.built_in: dict[str, Scheme] = {}
        # Why a plug-in was left out, by the name of its entry point.
        self.broken: dict[str, str] = {}
        self._added: dict[str, Scheme] | None = None
        self._loading = threading.RLock()

    def __getitem__(self, name: str) -> Scheme:
        return self.built_in.get(name) or self._plugged_in()[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in, *self._plugged_in()])

    def __len__(self) -> int:
        return len(self.built_in) + len(self._plugged_in())

    def leave_out(self, name: str, origin: str, error: BaseException) -> None:
        self.broken[name] = f"The plug-in {origin} was left out: {type(error).__name__}: {error}"
        _log.warning("%s", self.broken[name])

    def _plugged_in(self) -> dict[str, Scheme]:
        with self._loading:
            if self._added is None:
                # Set first, since a plug-in may itself look at the catalogue while it is imported.
                self._added = {}
                for point in entry_points(group=ENTRY_POINTS):
                    try:
                        self._added |= self._load(point, self._added)
                    except (Exception, SystemExit) as error:
                        package = f", from {point.dist.name}," if point.dist else ""
                        self.leave_out(point.name, f"{point.name} = {point.value}{package}", error)
            return self._added

    def _load(self, point: EntryPoint, added: Mapping[str, Scheme]) -> dict[str, Scheme]:
        found: Any = point.load()
        schemes: list[Any] = list(found) if isinstance(found, Iterable) else [found]
        for scheme in schemes:
            if not isinstance(scheme, Scheme):
                raise TypeError("it is neither a Scheme nor a list of them.")
            if scheme.name in self.built_in or scheme.name in added:
                raise ValueError(f"the name {scheme.name!r} is taken.")
            # Its options are shown as forms and help, which must not fail for all the others.
            scheme.options.model_json_schema()
        return {scheme.name: scheme for scheme in schemes}


catalogue = Catalogue()


def scheme_named(name: str) -> Scheme:
    if name not in catalogue:
        raise InputError(
            " ".join([str(unknown("graph", name, catalogue)), *catalogue.broken.values()])
        )
    return catalogue[name]
