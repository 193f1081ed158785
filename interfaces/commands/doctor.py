"""`rhetograph doctor`: what works here, and the cure for what doesn't."""

import typer

from ..terminal.console import named_rows, out, plain, print_json
from ..terminal.interrupts import stopping_at_once
from .flags import JsonFlag, ModelFlag

_STYLES = {"ok": "green", "absent": "dim", "fault": "bold red"}


def doctor(model: ModelFlag = None, as_json: JsonFlag = False) -> None:
    """Say what is installed and downloaded, and make one small call to a named model."""
    from ..diagnosis import diagnose

    with stopping_at_once():
        lines = list(diagnose(model))
    if as_json:
        print_json([line._asdict() for line in lines])
    else:
        table = named_rows("bold")
        table.add_column(overflow="fold")
        for what, state, detail in lines:
            table.add_row(plain(what), plain(state, _STYLES[state]), plain(detail))
        out.print(table)
    raise typer.Exit(int(any(line.state == "fault" for line in lines)))
