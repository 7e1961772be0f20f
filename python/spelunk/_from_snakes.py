"""A live net of SNAKES as plain data. Its own PNML loses too much."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ._errors import ModelError
from ._names import Nodes
from ._values import Objects, Wire

# A subclass that has its own of these fires in its own way.
FIRING = {"modes", "enabled", "activated", "fire", "flow", "bind", "check", "_check"}
TOKEN = "_token"


def is_net(source: object) -> bool:
    return any(own.__name__ == "PetriNet" and own.__module__.startswith("snakes") for own in type(source).__mro__)


def describe(net: Any, nodes: Nodes, objects: Objects) -> Wire:
    reader = _Reader(objects, {place.name: number for number, place in enumerate(nodes.places.values())})
    return {
        "places": [reader.place(name, place) for name, place in nodes.places.items()],
        "transitions": [reader.transition(name, transition) for name, transition in nodes.transitions.items()],
    }


def _kind(element: object) -> str:
    """The class of SNAKES whose behaviour it has. Plugins make subclasses, in modules of their own."""
    for own in type(element).__mro__:
        if own.__module__ == "snakes.nets":
            return own.__name__
        if FIRING & vars(own).keys():
            break
    raise ModelError(f"{element!r} is of a class that fires in its own way, which only SNAKES can follow")


def _parts(annotation: Any) -> Iterator[Any]:
    if _kind(annotation) == "MultiArc":
        for part in annotation:
            yield from _parts(part)
    else:
        yield annotation


class _Reader:
    def __init__(self, objects: Objects, places: dict[str, int]) -> None:
        self._objects, self._places = objects, places

    def place(self, name: str, place: Any) -> Wire:
        _kind(place)
        constants: dict[str, Wire] = {}
        accepts = {"source": self._condition(place.checker(), TOKEN, constants), "constants": constants}
        tokens = [(self._objects.encode(token), count) for token, count in Counter(iter(place.tokens)).items()]
        return {"name": name, "accepts": accepts, "tokens": tokens}

    def _condition(self, ty: Any, subject: str, constants: dict[str, Wire]) -> str:
        """That `subject` is of a type. The common types are spelt out, so that they need no Python."""

        def constant(value: object) -> str:
            name = f"_{len(constants)}"
            constants[name] = self._objects.encode(value)
            return name

        match type(ty).__name__ if type(ty).__module__ == "snakes.typing" else None:
            case "_All":
                return "True"
            case "Instance":
                return f"isinstance({subject}, {constant(ty._class)})"
            case "OneOf":
                return f"{subject} in {constant(tuple(ty._values))}"
            case "Range":
                first, last, step = map(constant, (ty._first, ty._last, ty._step))
                return f"({first} <= {subject} < {last} and ({subject} - {first}) % {step} == 0)"
            case "_And" | "_Or" as junction:
                sides = (self._condition(side, subject, constants) for side in (ty._left, ty._right))
                return f"({f' {junction[1:].lower()} '.join(sides)})"
            case "CrossProduct":
                parts = [self._condition(part, f"{subject}[{nth}]", constants) for nth, part in enumerate(ty._types)]
                return f"({' and '.join([f'isinstance({subject}, tuple) and len({subject}) == {len(parts)}', *parts])})"
        # The method, since types that differ may call themselves equal.
        return f"{constant(ty.__contains__)}({subject})"

    def transition(self, name: str, transition: Any) -> Wire:
        _kind(transition)
        inputs = [(place, part) for place, arc in transition.input() for part in _parts(arc)]
        outputs = [(place, part) for place, arc in transition.output() for part in _parts(arc)]
        return {
            "name": name,
            "guard": self._expression(transition.guard),
            "inputs": [(self._places[place.name], self._input(part)) for place, part in inputs],
            "outputs": [(self._places[place.name], own) for place, part in outputs for own in self._outputs(part)],
        }

    def _input(self, part: Any) -> Wire:
        match _kind(part):
            case "Flush":
                return {"flush": {"variable": part._expr, "keeps": False}}
            case "Test" if _kind(part._annotation) == "Flush":
                return {"flush": {"variable": part._annotation._expr, "keeps": True}}
            case "Test":
                return {"test": self._terms(part._annotation)}
            case "Inhibitor":
                condition = self._expression(part._condition)
                return {"inhibit": {"patterns": self._terms(part._annotation), "condition": condition}}
        return {"take": self._term(part)}

    def _outputs(self, part: Any) -> list[Wire]:
        match _kind(part):
            case "Flush" if _kind(part._annotation) == "Variable":
                return [{"fill": {"source": part._expr, "constants": {}}}]
            case "Flush":
                return [{"fill": self._expression(part._annotation)}]
            case "Test":
                return [{"give": (term, 0)} for term in self._terms(part._annotation)]
        return [{"give": (self._term(part), 1)}]

    def _terms(self, annotation: Any) -> list[Wire]:
        return [self._term(part) for part in _parts(annotation)]

    def _term(self, part: Any) -> Wire:
        match _kind(part):
            case "Value":
                return {"value": self._objects.encode(part.value)}
            case "Variable":
                return {"variable": part.name}
            case "Expression":
                return {"expression": self._expression(part)}
            case "Tuple":
                return {"tuple": [self._term(component) for component in part]}
        raise ModelError(f"{part!r} cannot stand within a tuple, a test or an inhibitor, nor as an inhibiting output")

    def _expression(self, expression: Any) -> Wire:
        _kind(expression)
        source, scope = expression._str, expression.globals._env
        words = set(re.findall(r"\w+", source))
        if "__binding__" in words or ("let" in words and "let" in scope):
            raise ModelError(f"`{source}` binds variables, as only inputs may here")
        return {
            "source": source,
            "constants": {word: self._objects.encode(scope[word]) for word in words & scope.keys()},
        }
