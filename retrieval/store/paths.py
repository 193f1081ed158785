"""Where a store is, given its name or folder."""

from pathlib import Path

from ...schemas.errors import InputError, unknown
from ...schemas.home import data_folder, is_name
from .files import STORE_FILE

STARTER = "starter"
STARTER_FOLDER = Path(__file__).resolve().parents[1] / "starter"


def locate(store: str | Path) -> Path:
    """A plain name is looked up among the user's stores. Anything else is a folder."""
    if store == STARTER:
        return STARTER_FOLDER
    if isinstance(store, str) and is_name(store):
        return (data_folder("stores") / store).resolve()
    if isinstance(store, str) and not ({"/", "\\"} & set(store) or store in (".", "..")):
        raise InputError(
            f"{store!r} isn't a store's name, which has up to 64 letters, digits, '-' and '_'. "
            f"For a folder, write './{store}'."
        )
    return Path(store).expanduser().resolve()


def store_names() -> list[str]:
    """The stores that can be opened by name."""
    own = (path.parent.name for path in data_folder("stores").glob(f"*/{STORE_FILE}"))
    return [STARTER, *sorted(name for name in own if is_name(name) and name != STARTER)]


def missing(name: str, folder: Path) -> InputError:
    """The error for a store that isn't there."""
    named = is_name(name) and locate(name) == folder
    fault = unknown("store", name, store_names()) if named else f"There is no store in {folder}."
    return InputError(f"{fault} To make it, run: rhetograph store add {name} FILE")
