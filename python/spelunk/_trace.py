"""Paths through a model."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, overload

from . import _html
from ._names import Binding, Names
from ._state import State

# A notebook shows the last so many steps.
MOST_SHOWN = 200


class Step(NamedTuple):
    """A transition, the values of its variables, and the state after it.

    The transition of a live net is the user's own object, and any other is its name.
    """

    transition: Any
    binding: Binding
    state: State


class Trace(Sequence[Step]):
    """The steps from `initial`. In a lasso, those from the index `loop_from` on repeat for ever."""

    def __init__(self, names: Names, trace: dict[str, Any]) -> None:
        self._names = names
        self._steps: list[dict[str, Any]] = trace["steps"]
        self.initial = State(names, trace["initial"])
        self.loop_from: int | None = trace["loop_from"]
        self.ends_in_deadlock: bool = trace["deadlock"] is not None

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Step]:
        state = self.initial
        for step in self._steps:
            state = state._after(step["changes"])
            yield Step(*self._names.mode(step["label"]), state)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return list(self)[index]
        # Only the changes are kept, since a long trace of a wide model would not fit otherwise.
        taken = self._steps[: range(len(self))[index] + 1]
        changes = {name: value for step in taken for name, value in step["changes"].items()}
        return Step(*self._names.mode(taken[-1]["label"]), self.initial._after(changes))

    def _rows(self) -> Iterator[tuple[object, str, str]]:
        first = max(len(self) - MOST_SHOWN, 0)
        yield "", "start", repr(self.initial)[len("State(") : -1]
        if first:
            yield "", f"{first} more steps", ""
        for index, (step, (*_, state)) in islice(enumerate(zip(self._steps, self, strict=True)), first, None):
            label = f"loop: {step['label']}" if index == self.loop_from else step["label"]
            yield index + 1, label, ", ".join(f"{name}={state._spell(name)}" for name in step["changes"])
        if self.ends_in_deadlock:
            yield "", "nothing can move", ""

    def __repr__(self) -> str:
        return "\n".join(f"{number:>4}  {label}  {changes}".rstrip() for number, label, changes in self._rows())

    def _repr_html_(self) -> str:
        return _html.table(["", "step", "changes"], self._rows())
