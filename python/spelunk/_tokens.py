"""The kinds of values that SNAKES adds to Python. Where it is not installed, ABCD gets stand-ins."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple


@dataclass(frozen=True)
class BlackToken:
    def __repr__(self) -> str:
        return "dot"


@dataclass(frozen=True)
class Symbol:
    name: str
    export: bool = False

    def __repr__(self) -> str:
        return self.name


class MultiSet:
    def __init__(self, tokens: Any = ()) -> None:
        self._counts: Counter[Hashable] = Counter(iter(tokens))

    def __iter__(self) -> Iterator[Hashable]:
        return self._counts.elements()

    def __len__(self) -> int:
        return self._counts.total()

    def __call__(self, token: Hashable) -> int:
        return self._counts[token]

    def __add__(self, other: Any) -> "MultiSet":
        return MultiSet([*self, *other])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MultiSet) and self._counts == other._counts

    def __hash__(self) -> int:
        return hash(frozenset(self._counts.items()))


class Kinds(NamedTuple):
    black_token: Any
    symbol: Any
    multiset: Any


@functools.cache
def kinds() -> Kinds:
    try:
        data, nets = import_module("snakes.data"), import_module("snakes.nets")
    except ImportError:
        return Kinds(BlackToken, Symbol, MultiSet)
    return Kinds(nets.BlackToken, data.Symbol, data.MultiSet)
