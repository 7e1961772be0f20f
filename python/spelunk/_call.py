"""One call of the library: its limits, its progress, its warnings and its errors."""

import json
import math
import sys
from collections.abc import Callable
from typing import Literal, NamedTuple, TypedDict

from . import _errors, _native

# A search that ends sooner shows no progress.
QUIET_SECONDS = 1.0
REFRESH_SECONDS = 0.25
UNITS = {"time_limit": "seconds", "memory": "bytes", "max_states": "states", "threads": "threads"}

_said: set[str] = set()


class Progress(NamedTuple):
    """How far a search has got. `nodes` are those of decision diagrams, and `memory` is the whole process's."""

    states: int
    nodes: int
    seconds: float
    memory: int


class Limits(TypedDict, total=False):
    """The keywords that every search takes. Times are in seconds, and memory is in bytes for the whole process."""

    time_limit: float | None
    memory: int | None
    max_states: int | None
    threads: int | None
    backend: Literal["auto", "native", "interpret"]
    seed: int
    progress: bool | Callable[[Progress], object]


def _number(name: str, value: object) -> object:
    """A large limit is often written as `1e9`, and none as infinity."""
    if name in UNITS and not isinstance(value, int | float | None):
        raise TypeError(f"{name} is a number of {UNITS[name]}, not {value!r}")
    if isinstance(value, float) and value == math.inf:
        return None
    return int(value) if isinstance(value, float) and name != "time_limit" else value


class Call:
    """The native module reads `limits`, and calls `show` and `warn`."""

    def __init__(self, limits: Limits, **switches: bool) -> None:
        for name in limits.keys() - Limits.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        self._progress = limits.get("progress", "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty()))
        given = {name: _number(name, value) for name, value in limits.items() if name != "progress"}
        self.limits = json.dumps(given | switches)
        self._due = QUIET_SECONDS
        self._width = 0

    def show(self, states: int, nodes: int, seconds: float, memory: int) -> None:
        if callable(self._progress):
            self._progress(Progress(states, nodes, seconds, memory))
        elif self._progress and seconds >= self._due:
            self._due = seconds + REFRESH_SECONDS
            size = f"{nodes:,} nodes" if nodes else f"{states:,} states"
            self._write(f"{size}, {memory >> 20:,} MiB, {seconds:.0f} s")

    def warn(self, message: str) -> None:
        """What is about the machine, such as that there is no rustc, is said once."""
        if message not in _said:
            _said.add(message)
            self._write("")
            _errors.warn(message)

    def _write(self, line: str) -> None:
        if line or self._width:
            print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._write("")
        if isinstance(error, _native.Failure):
            raise _errors.of_failure(error.args[0]) from None
