"""What searches find. Each result has the fields of the program's JSON in `json`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from . import _html
from ._errors import Incomplete
from ._names import Names
from ._trace import Trace

Json = dict[str, Any]
Figure = TypeVar("Figure")


@dataclass(frozen=True)
class Fault:
    """A step that has no result, such as a division by zero or an exception in Python, and the path to it."""

    message: str
    line: int | None
    trace: Trace | None = field(repr=False)


@dataclass(frozen=True)
class _Size(Generic[Figure]):
    states: Figure
    transitions: Figure
    deadlocks: Figure
    stopped: str | None
    fault: Fault | None
    json: Json = field(repr=False, compare=False)

    @property
    def complete(self) -> bool:
        return self.stopped is None


class Exploration(_Size[int]):
    """The size of the state space. If `stopped` says why, it is that of the part that was seen."""


class Command(NamedTuple):
    """In how many states a command was `tried` and has `fired`, and how many `new` states it was the first to reach."""

    label: str
    line: int | None
    tried: int
    fired: int
    new: int


@dataclass(frozen=True)
class Profile(Exploration):
    """An exploration, its `commands`, and the `share` of time for `successors`, `storage` and the `queue`."""

    share: dict[str, float]
    commands: list[Command] = field(repr=False)


class Count(_Size[int | None]):
    """The exact size of the state space. A figure that is not known is `None`, and `stopped` says why."""


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """The answer to one property. If it is not known, `holds` is `None` and `reason` says why.

    `others` has the verdicts on the model's assertions, and on any further properties that it states itself.
    """

    name: str
    formula: str | None
    holds: bool | None
    reason: str | None
    bound: int | None
    trace: Trace | None
    culprits: list[str]
    fault: Fault | None
    others: list["Verdict"]
    json: Json
    _find_dead: Callable[[], list[Any]]

    @cached_property
    def dead_transitions(self) -> list[Any]:
        """The transitions that no reachable state enables. Unless the verdict shows none, they are sought now."""
        return [] if self.holds and self.json["kind"] in ("sound", "live", "quasi-live") else self._find_dead()

    def __bool__(self) -> bool:
        if self.holds is None:
            raise Incomplete(f"the verdict is not known: {self.reason}", self.json["stopped"])
        return self.holds

    def _sentences(self) -> list[str]:
        answer = {True: "holds", False: "fails", None: f"unknown, since {self.reason}"}[self.holds]
        if self.holds is not None and self.json["kind"] == "reach":
            answer = "reachable" if self.holds else "unreachable"
        claim = self.name if self.formula is None else f"{self.name} `{self.formula}`"
        others = [sentence for other in self.others for sentence in other._sentences()]
        return [f"{claim}: {answer if self.bound is None else self.bound}", *self.culprits, *others]

    def __repr__(self) -> str:
        return f"<Verdict {'; '.join(self._sentences())}>"

    def _repr_html_(self) -> str:
        traces = [self.trace, self.fault and self.fault.trace, *(other.trace for other in self.others)]
        shown = next((trace._repr_html_() for trace in traces if isinstance(trace, Trace)), "")
        return "".join(map(_html.paragraph, self._sentences())) + shown


@dataclass(frozen=True)
class Structure:
    """The minimal ones of each kind, in terms of a net's nodes. `incomplete` names the lists that were cut short."""

    p_semiflows: list[dict[Any, int]]
    t_semiflows: list[dict[Any, int]]
    siphons: list[frozenset[Any]]
    traps: list[frozenset[Any]]
    incomplete: list[str]


def structure(names: Names, json: Json) -> Structure:
    def weights(kind: str, nodes: dict[str, Any]) -> list[dict[Any, int]]:
        return [{nodes.get(name, name): weight for name, weight in own["weights"].items()} for own in json[kind]]

    def sets(kind: str) -> list[frozenset[Any]]:
        return [frozenset(places.get(name, name) for name in own) for own in json[kind]]

    places = names.nodes.places
    flows = weights("p_semiflows", places), weights("t_semiflows", names.nodes.transitions)
    return Structure(*flows, sets("siphons"), sets("traps"), json["incomplete"])


def figures(names: Names, json: Json) -> tuple[Any, Any, Any, str | None, Fault | None, Json]:
    """The fields of an exploration or a count. `int` alone refuses more than 4,300 digits."""
    states, transitions, deadlocks = (
        None if json[name] is None else int(Decimal(json[name])) for name in ("states", "transitions", "deadlocks")
    )
    return states, transitions, deadlocks, json["stopped"], _fault(names, json), json


def verdict(names: Names, report: Json, find_dead: Callable[[], list[Any]]) -> Verdict:
    def of(result: Json, others: list[Verdict]) -> Verdict:
        answer = {name: result[name] for name in ("name", "formula", "holds", "reason", "bound", "culprits")}
        trace, fault = _trace(names, result), _fault(names, report)
        return Verdict(**answer, trace=trace, fault=fault, others=others, json=result, _find_dead=find_dead)

    first, *rest = report["results"]
    return of(first, [of(result, []) for result in rest])


def _fault(names: Names, json: Json) -> Fault | None:
    fault = json.get("fault")
    return None if fault is None else Fault(fault["message"], fault["line"] or None, _trace(names, fault))


def _trace(names: Names, json: Json) -> Trace | None:
    return None if json["trace"] is None else Trace(names, json["trace"])
