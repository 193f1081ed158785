"""One throttle for all of Ray's workers: the actor that holds it, and their handle on it."""

import threading
import time
import uuid
from collections import Counter
from typing import Any

from ..schemas.results import Usage
from .throttle import Reading, Throttle

WAITERS = 2
"""How many of one worker's threads may wait inside the actor for a call, and for a slot."""

_HEARTBEAT = 2.0
_PRESUMED_DEAD = 60.0


class Leases:
    """A throttle that takes back what a worker held once that worker has fallen silent."""

    def __init__(
        self, throttle_arguments: tuple[Any, ...], patience: float = _PRESUMED_DEAD
    ) -> None:
        self._throttle, self._patience = Throttle(*throttle_arguments), patience
        self._lock = threading.Lock()
        self._heard: dict[str, float] = {}
        # By worker, and by the method that gives it back.
        self._held = Counter[tuple[str, str]]()

    def take(self, worker: str, method: str, undo: str) -> bool:
        taken = getattr(self._throttle, method)()
        with self._lock:
            self._heard.setdefault(worker, time.monotonic())
            self._held[worker, undo] += taken
        return taken

    def give_back(self, worker: str, undo: str) -> None:
        with self._lock:
            if self._held[worker, undo]:
                self._held[worker, undo] -= 1
                getattr(self._throttle, undo)()

    def beat(self, worker: str) -> None:
        now = time.monotonic()
        with self._lock:
            self._heard[worker] = now
            lost = [
                key for key in self._held.elements() if now - self._heard[key[0]] > self._patience
            ]
        for key in lost:
            self.give_back(*key)

    def tell(self, method: str, *arguments: Any) -> Any:
        return getattr(self._throttle, method)(*arguments)


class SharedThrottle(Throttle):
    """A process's handle on the actor of `Leases`."""

    def __init__(self, actor: Any, *, working: bool) -> None:
        self._actor, self._name = actor, uuid.uuid4().hex
        self._call_turn = threading.Semaphore(WAITERS)
        self._slot_turn = threading.Semaphore(WAITERS)
        if working:
            threading.Thread(target=self._keep_beating, daemon=True).start()

    def begin_call(self) -> bool:
        with self._call_turn:
            return self._ask("take", self._name, "begin_call", "end_call")

    def end_call(self) -> None:
        self._ask("give_back", self._name, "end_call")

    def take_slot(self) -> bool:
        with self._slot_turn:
            return self._ask("take", self._name, "take_slot", "free_slot")

    def free_slot(self) -> None:
        self._ask("give_back", self._name, "free_slot")

    def slow_down(self, seconds: float) -> None:
        self._ask("tell", "slow_down", seconds)

    def spent(self, usage: Usage) -> None:
        self._ask("tell", "spent", usage)

    def close(self) -> None:
        self._ask("tell", "close")

    def read(self) -> Reading:
        return self._ask("tell", "read")

    def _ask(self, method: str, *arguments: Any) -> Any:
        import ray

        return ray.get(getattr(self._actor, method).remote(*arguments))

    def _keep_beating(self) -> None:
        while True:
            self._actor.beat.remote(self._name)
            time.sleep(_HEARTBEAT)
