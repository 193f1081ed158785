"""The `rhetograph` command. Commands import what they need when they run, so `--help` is quick."""

import atexit
import errno
import gc
import io
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from ..schemas.errors import InputError, RhetographError
from .commands.batch import batch
from .commands.calibrate import calibrate
from .commands.chat import chat
from .commands.check import check
from .commands.compare import compare
from .commands.corrections import corrections
from .commands.data import data
from .commands.doctor import doctor
from .commands.evaluate import evaluate
from .commands.library import library
from .commands.mcp import mcp
from .commands.overlap import overlap
from .commands.run import run
from .commands.schemes import schemes
from .commands.serve import serve
from .commands.store import store
from .commands.train import train
from .commands.verify import verify
from .commands.weights import weights
from .terminal.console import err, plain

_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)

app = typer.Typer(
    help="Find fallacies, persuasion, disinformation and stance in text, and check its claims.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(check)
app.command()(verify)
app.command()(serve)
app.command()(run)
app.command()(batch)
app.command("eval")(evaluate)
app.command()(compare)
app.add_typer(data, name="data")
app.command()(train)
app.add_typer(weights, name="weights")
app.add_typer(library, name="library")
app.add_typer(corrections, name="corrections")
app.command()(schemes)
app.command()(chat)
app.command()(mcp)
app.command()(doctor)
store.command()(calibrate)
store.command()(overlap)
app.add_typer(store, name="store")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rhetograph {version('rhetograph')}")
        raise typer.Exit


@app.callback()
def global_flags(
    _debug: Annotated[
        bool, typer.Option("--debug", help="Show a traceback on an error. It may stand anywhere.")
    ] = False,
    _version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 after a result, 1 if the model or the run failed, 2 for bad usage or input."""
    if arguments is None:
        arguments = sys.argv[1:]
        # Collecting among the objects that torch and transformers import, and again on the way
        # out, would be a sixth of a short check's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = [argument for argument in arguments[:end] if argument != "--debug"]
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # A stream that was closed before the start is None.
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(flags + arguments[end:], prog_name="rhetograph")
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if len(flags) < end:
            raise
        from ..models.backends.faults import redact

        message = f"{type(error).__name__}: {error}. --debug shows more."
        if isinstance(error, RhetographError):
            message = str(error)
        elif isinstance(error, OSError) and error.errno in _UNWRITABLE:
            message = (
                f"{error.filename or 'A file'} can't be used: {error.strerror}. Free some space, "
                "check its permissions, or set RHETOGRAPH_HOME to a folder that can be written."
            )
        err.print(plain("Error:", "bold red"), plain(redact(message)), soft_wrap=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
