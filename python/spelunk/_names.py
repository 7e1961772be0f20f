"""From the names in results back to the user's own objects."""

import functools
import json
import re
from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import Any

from . import _native
from ._values import Objects

Binding = dict[str, Any]


class Nodes:
    """The places and the transitions of a live net, each under a name that no other has."""

    def __init__(
        self,
        places: Iterable[Any] = (),
        transitions: Iterable[Any] = (),
        own_name: Callable[[Any], object] = attrgetter("name"),
    ) -> None:
        self._own_name = own_name
        self.by_name: dict[str, Any] = {}
        self._names: dict[int, str] = {}
        self.places, self.transitions = self._named(places), self._named(transitions)

    def _named(self, nodes: Iterable[Any]) -> dict[str, Any]:
        named = {}
        for node in nodes:
            own = (
                "".join(
                    character if character.isprintable() else "_" for character in str(self._own_name(node))
                ).strip()
                or "_"
            )
            name = f"{own}#{len(self.by_name)}" if own in self.by_name else own
            while name in self.by_name:
                name += "'"
            named[name] = self.by_name[name] = node
            self._names[id(node)] = name
        return named

    def name(self, node: object) -> str | None:
        return node if isinstance(node, str) else self._names.get(id(node))


class Names:
    """What the names of one model stand for."""

    def __init__(self, native: _native.Model, nodes: Nodes, objects: Objects) -> None:
        outline = json.loads(native.outline())
        self._native, self._objects, self.nodes = native, objects, nodes
        self.model: str = outline["name"]
        self.warnings: list[str] = outline["warnings"]
        self.has_objects: bool = outline["has_objects"]
        self.is_net: bool = outline["is_net"] or self.has_objects
        self.transitions: dict[str, Any] = {name: nodes.transitions.get(name, name) for name in outline["transitions"]}
        self._processes = frozenset(outline["processes"])
        self._words: dict[str, bool | None] = {"true": True, "false": False}
        if not outline["none_is_a_name"]:
            self._words["none"] = None
        self.token = functools.cache(self._token)
        self._mode = functools.cache(self._read_mode)

    def mode(self, label: str) -> tuple[Any, Binding]:
        """The transition and the binding of the steps with this label."""
        name, binding = self._mode(label)
        return self.transitions.get(name, name), dict(binding)

    def value(self, name: str, stored: Any) -> Any:
        """A value of DVE. Where the messages of a channel have names, each is stored as it is written."""
        if isinstance(stored, list):
            return tuple(self._message(own) if isinstance(own, str) else tuple(own) for own in stored)
        return self._words.get(stored, stored) if isinstance(stored, str) and name not in self._processes else stored

    def _message(self, text: str) -> tuple[object, ...]:
        return tuple(self._words.get(field, _colour(field)) for field in text.strip("{}").split(","))

    def _token(self, place: str, colour: str) -> Hashable:
        if not self.has_objects:
            parts = tuple(map(_colour, colour.split(",")))
            return parts if len(parts) > 1 else parts[0]
        token: Hashable = self._objects.decode(json.loads(self._native.token(place, colour)))
        return token

    def _read_mode(self, label: str) -> tuple[str, Binding]:
        if mode := json.loads(self._native.mode(label)):
            return mode[0], {name: self._objects.decode(value) for name, value in mode[1]}
        parts = re.fullmatch(r"(.*)\((\S+=.*)\)", label)
        if parts is None or not self.is_net or label in self.transitions:
            return label, {}
        pairs = (pair.partition("=") for pair in parts[2].split(", "))
        return parts[1], {name: _colour(value) for name, _, value in pairs}


def _colour(name: str) -> int | str:
    """A colour of a symmetric net, or a field of a message."""
    return int(name) if re.fullmatch(r"0|-?[1-9][0-9]*", name) else name
