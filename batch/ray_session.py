"""Joining a Ray cluster, or starting a local Ray that talks to no other machine."""

import logging
import os
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from ..schemas.errors import InputError, RhetographError

_LOCAL_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this is what keeps a local Ray on loopback on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def connected() -> Generator[Any]:
    """The `ray` module, connected as it already is, else to RAY_ADDRESS, else to a local Ray."""
    address = os.environ.get("RAY_ADDRESS") or "local"
    try:
        # Otherwise a thread that outlives the run would start a Ray of its own.
        with patch.dict(os.environ, RAY_ENABLE_AUTO_CONNECT="0"):
            import ray
            import ray.data
    except ImportError as error:
        raise InputError(
            'The Ray engine needs the ray extra: pip install ".[ray]" in the checkout.'
        ) from error
    if ray.is_initialized():
        yield ray
        return
    with ExitStack() as stack:
        if address == "local":
            stack.enter_context(patch.dict(os.environ, _LOCAL_ENVIRONMENT))
            stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # Even with statistics off, this process would query the clouds' metadata addresses.
            stack.enter_context(patch("ray._private.node.Node.start_api_server"))
        try:
            ray.init(address, include_dashboard=False, logging_level=logging.ERROR)
        except ConnectionError as error:
            raise RhetographError(f"Couldn't reach Ray at {address}: {error}") from error
        stack.callback(ray.shutdown)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield ray
