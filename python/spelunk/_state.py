"""States, which can be compared and hashed."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from ._names import Names


class State(Mapping[str, Any]):
    """Each variable, process, channel or place by its name, with its value.

    A plain place has a number, and a coloured one a `Counter` of its tokens. A place of a live net is a key too.
    """

    __slots__ = ("_key", "_names", "_values")

    def __init__(self, names: Names, values: dict[str, Any]) -> None:
        self._names, self._values = names, values
        self._key: Hashable = None

    def __getitem__(self, key: object) -> Any:
        name = self._names.nodes.name(key)
        if name is None:
            raise KeyError(key)
        value = self._stored(name)
        if isinstance(value, dict):
            return Counter({self._names.token(name, colour): count for colour, count in value.items()})
        return self._names.value(name, value)

    def _stored(self, name: str) -> Any:
        """A place of SNAKES is stored as a number for as long as only dots have been seen in it."""
        value = self._values[name]
        if self._names.has_objects and isinstance(value, int):
            return {"dot": value} if value else {}
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _identity(self) -> Hashable:
        if self._key is None:
            self._key = frozenset((name, _frozen(value)) for name in self if (value := self._stored(name)))
        return self._key

    def __hash__(self) -> int:
        return hash(self._identity())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, State) and other._names is self._names:
            return self._identity() == other._identity()
        return super().__eq__(other)

    def __deepcopy__(self, _memo: object) -> "State":
        return self

    def __reduce__(self) -> tuple[type, tuple[object]]:
        """Its model cannot be pickled, so it comes back as a dictionary."""
        return dict, (dict(self),)

    def __repr__(self) -> str:
        shown = (name for name in self if self._values[name] or not self._names.is_net)
        return f"State({', '.join(f'{name}={self._spell(name)}' for name in shown)})"

    def _spell(self, name: str) -> str:
        value = self[name]
        if not isinstance(value, Counter):
            return str(value)
        tokens = (repr(token) if count == 1 else f"{count}*{token!r}" for token, count in value.items())
        return f"{{{', '.join(tokens)}}}"

    def _after(self, changes: dict[str, Any]) -> "State":
        return State(self._names, self._values | changes)


def _frozen(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    return frozenset(value.items()) if isinstance(value, dict) else value
