"""The build hook that lets type checkers follow `pip install -e .`.

The root folders install under `rhetograph`, and no folder of that name exists in a checkout. An
import hook could bridge that, but pyright and mypy read only plain paths. So the install puts
`.editable/` on the path, where `rhetograph/` holds a link to each root folder.
"""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


# The number of its type parameters differs between versions of Hatchling.
class LinkTree(BuildHookInterface):  # pyright: ignore[reportMissingTypeArgument]
    """Does nothing for a wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        root = Path(self.root)
        package = root / self.build_config.dev_mode_dirs[0] / "rhetograph"
        package.mkdir(parents=True, exist_ok=True)
        # On Windows too, this removes a link and never what it leads to.
        for stale in list(package.iterdir()):
            if stale.name != "__pycache__":
                stale.unlink()
        try:
            for folder in self.build_config.only_include.values():
                _link(package / folder, root / folder)
        except OSError as error:
            (package / "__init__.py").write_text(f"__path__ = [{str(root)!r}]\n", encoding="utf-8")
            self.app.display_warning(
                f"Couldn't make links in {package}: {error}. Rhetograph will run, but type "
                "checkers won't see its types. For those, install without -e."
            )


def _link(link: Path, folder: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        # Unlike a symbolic link, a junction needs no privilege.
        _winapi.CreateJunction(str(folder), str(link))
    else:
        link.symlink_to(folder, target_is_directory=True)
