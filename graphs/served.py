"""Every graph of the catalogue under its own name, for `langgraph.json`."""

from . import build, catalogue


def _build_all() -> None:
    for name in catalogue:
        try:
            globals()[name] = build(name)
        except Exception as error:
            if name in catalogue.built_in:
                raise
            catalogue.leave_out(name, name, error)


_build_all()
