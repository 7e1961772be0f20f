"""Python's values as JSON. What the library cannot compute with stays here, and crosses as a number."""

import numbers
from collections.abc import Hashable, Iterable
from typing import Any

from ._tokens import kinds

Wire = dict[str, Any]

MOST_DEPTH = 50
# A longer list or dictionary would be copied for each call that mentions it.
MOST_COPIED = 256
CLASSES: dict[str, Any] = {
    own.__name__: own for own in (object, int, bool, float, str, tuple, list, set, frozenset, dict)
}


class Objects:
    """The objects of one model, each with a number."""

    def __init__(self) -> None:
        self._objects: list[object] = []
        self._by_identity: dict[int, Wire] = {}
        self._first_equal: dict[Hashable, int] = {}

    def encode(self, value: Any, depth: int = 0) -> Wire:
        if depth > MOST_DEPTH:
            raise ValueError(f"a value may nest at most {MOST_DEPTH} deep")
        kind = type(value)
        if value is None:
            return {"none": None}
        if kind is bool or (kind is int and -(2**63) <= value < 2**63) or (kind is str and _is_text(value)):
            return {kind.__name__: value}
        if kind is tuple or (kind is list and len(value) <= MOST_COPIED):
            return {kind.__name__: self._all(value, depth)}
        if kind is frozenset:
            return {"set": self._all(value, depth)}
        if kind is dict and len(value) <= MOST_COPIED:
            return {"dict": [self._all(entry, depth + 1) for entry in value.items()]}
        # The library has one class of sets.
        if kind is type and value in CLASSES.values() and value not in (set, frozenset):
            return {"class": value.__name__}
        return self._of_snakes(value, depth) or self._foreign(value, depth)

    def decode(self, wire: Wire) -> Any:
        ((kind, content),) = wire.items()
        match kind:
            case "foreign":
                return self._objects[content["id"]]
            case "tuple" | "list":
                return CLASSES[kind](map(self.decode, content))
            case "set":
                return frozenset(map(self.decode, content))
            case "multiset":
                return kinds().multiset([self.decode(token) for token in content])
            case "dict":
                return {self.decode(key): self.decode(value) for key, value in content}
            case "class":
                return {"BlackToken": kinds().black_token, "MultiSet": kinds().multiset, **CLASSES}[content]
            case "dot":
                return kinds().black_token()
            case "symbol":
                return kinds().symbol(content, False)
        return content

    def _all(self, values: Iterable[object], depth: int) -> list[Wire]:
        return [self.encode(value, depth + 1) for value in values]

    def _of_snakes(self, value: Any, depth: int) -> Wire | None:
        black_token, symbol, multiset = kinds()
        if isinstance(value, black_token):
            return {"dot": None}
        if type(value) is symbol:
            return {"symbol": value.name}
        if type(value) is multiset:
            return {"multiset": self._all(value, depth)}
        return {"class": value.__name__} if value is black_token or value is multiset else None

    def _foreign(self, value: object, depth: int) -> Wire:
        if id(value) not in self._by_identity:
            number = len(self._objects)
            self._objects.append(value)
            try:
                first_equal, is_hashable = self._first_equal.setdefault(value, number), True
            except TypeError:
                first_equal, is_hashable = number, False
            plain = _plain(value) if is_hashable else None
            self._by_identity[id(value)] = {
                "id": number,
                "first_equal": first_equal,
                "repr": repr(value).encode(errors="backslashreplace").decode(),
                "equal": None if plain is None else self.encode(plain, depth + 2),
                "is_hashable": is_hashable,
            }
        return {"foreign": self._by_identity[id(value)]}


def _is_text(text: str) -> bool:
    """Half of a surrogate pair is not."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def _plain(value: Any) -> object:
    """The value of a built-in class that it equals, as `1.0` does `1` and a named tuple a plain one."""
    plain: object = None
    if isinstance(value, numbers.Number):
        real = getattr(value, "real", None)
        plain = int(real) if real is not None and real == real and -(2**63) <= real < 2**63 else None
    elif isinstance(value, str):
        plain = str.__str__(value) if _is_text(value) else None
    elif isinstance(value, tuple):
        plain = tuple(value)
    elif isinstance(value, frozenset | set):
        plain = frozenset(value)
    return plain if plain is not None and plain == value and hash(plain) == hash(value) else None
