"""A model, and what can be asked of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _errors, _html, _native, _results
from ._call import Call, Limits
from ._graph import Graph, States
from ._names import Names
from ._results import Command, Count, Exploration, Json, Profile, Structure, Verdict
from ._state import State
from ._trace import Step

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model:
    """What `load` returns. A search takes the keywords of `Limits`, and stops on Ctrl-C with what it has."""

    def __init__(self, native: _native.Model, names: Names) -> None:
        self._native, self._names = native, names

    @property
    def transitions(self) -> list[Any]:
        """The user's own objects for a live net, and else names."""
        return list(self._names.transitions.values())

    def explore(self, *, reduce: bool = False, symmetry: bool = False, **limits: "Unpack[Limits]") -> Exploration:
        """Visits every reachable state, or fewer with stubborn sets (`reduce`) or one of each orbit (`symmetry`)."""
        with Call(limits, reduce=reduce, symmetry=symmetry) as call:
            return Exploration(*_results.figures(self._names, json.loads(self._native.explore(call))))

    def count(self, **limits: "Unpack[Limits]") -> Count:
        """Counts the reachable states, which may be far more than could be visited."""
        with Call(limits) as call:
            return Count(*_results.figures(self._names, json.loads(self._native.count(call))))

    def profile(self, **limits: "Unpack[Limits]") -> Profile:
        """Explores, and measures where the time goes."""
        with Call(limits) as call:
            found = json.loads(self._native.profile(call))
        commands = [Command(**counts) for counts in found["commands"]]
        return Profile(*_results.figures(self._names, found), found["share"], commands)

    def check(
        self,
        name: str | None = None,
        /,
        *,
        reach: str | None = None,
        invariant: str | None = None,
        bound: str | None = None,
        ltl: str | None = None,
        ctl: str | None = None,
        define: Mapping[str, str] | None = None,
        fair: bool = False,
        shortest: bool = False,
        **limits: "Unpack[Limits]",
    ) -> Verdict:
        """Decides one property: a formula, or one with a name such as "live" or "sound".

        With none, it checks all that the command `check` would, and gives the worst verdict: one that fails, or else
        one that is unknown. `define` names parts of formulas.
        """
        formulas = {"reach": reach, "invariant": invariant, "bound": bound, "ltl": ltl, "ctl": ctl}
        properties: list[tuple[str, str | None]] = [] if name is None else [(name.replace("_", "-"), None)]
        properties += [(kind, formula) for kind, formula in formulas.items() if formula is not None]
        if len(properties) > 1:
            raise TypeError("check() takes one property")
        definitions = [f"{word}={meaning}" for word, meaning in (define or {}).items()]
        report = self._report(Call(limits, fair=fair, shortest=shortest), properties, definitions, traces=1)
        for warning in report["warnings"]:
            _errors.warn(warning)
        if not properties:
            report["results"].sort(key=lambda result: [False, None, True].index(result["holds"]))
        return _results.verdict(self._names, report, lambda: self._dead_transitions(limits))

    def _report(
        self, call: Call, properties: Sequence[tuple[str, str | None]], definitions: list[str], traces: int
    ) -> Json:
        question = json.dumps({"properties": properties, "definitions": definitions, "traces": traces})
        with call:
            report: Json = json.loads(self._native.check(call, question))
        return report

    def _dead_transitions(self, limits: Limits) -> list[Any]:
        enabled = [("reach", f"fireable({_native.Model.spell(name)})") for name in self._names.transitions]
        results = self._report(Call(limits), enabled, [], traces=0)["results"][: len(enabled)]
        if unknown := next((result for result in results if result["holds"] is None), None):
            raise _errors.cut_short(f"the dead transitions are not known: {unknown['reason']}", unknown["stopped"])
        return [transition for transition, result in zip(self.transitions, results, strict=True) if not result["holds"]]

    def bounds(self, **limits: "Unpack[Limits]") -> dict[Any, Verdict]:
        """For each place of a net, the verdict on its `bound`. That of an unbounded place fails."""
        report = self._report(Call(limits), [("bounds", "")], [], traces=0)
        first = _results.verdict(self._names, report, lambda: self._dead_transitions(limits))
        verdicts = [replace(first, others=[]), *first.others]
        return {
            self._names.nodes.places.get(own.name, own.name): own for own in verdicts if own.json["kind"] == "bound"
        }

    def structure(self, **limits: "Unpack[Limits]") -> Structure:
        """The minimal semiflows, siphons and traps of a net, or of the unfolding of a coloured one."""
        with Call(limits) as call:
            return _results.structure(self._names, json.loads(self._native.structure(call)))

    @cached_property
    def initial(self) -> State:
        with Call({}) as call:
            return State(self._names, json.loads(self._native.initial(call)))

    def successors(self, state: State) -> list[Step]:
        """The steps from a state of this model. A property process does not move along."""
        if not isinstance(state, State) or state._names is not self._names:
            raise ValueError("this is no state of this model")
        with Call({}) as call:
            steps = json.loads(self._native.successors(call, json.dumps(state._values)))
        if fault := next((step["fault"] for step in steps if "fault" in step), None):
            raise _errors.ModelFault(fault)
        return [Step(*self._names.mode(step["label"]), state._after(step["changes"])) for step in steps]

    def graph(self, **limits: "Unpack[Limits]") -> Graph:
        """The whole state graph. A state takes some kilobytes here, so this is for up to a million or so."""
        with Call(limits) as call:
            text, stopped = self._native.graph(call)
        if stopped is not None:
            limit = {"states": "max_states", "time": "time_limit", "memory": "memory"}.get(stopped)
            cause = f"it is beyond `{limit}`" if limit else f"the search has stopped ({stopped}); `explore` says more"
            raise _errors.cut_short(f"there is no graph, since {cause}", stopped)
        return Graph(self._names, json.loads(text)["nodes"])

    def states(self, **limits: "Unpack[Limits]") -> States:
        """The states of the `graph`."""
        return self.graph(**limits).states

    def __repr__(self) -> str:
        return f"<Model {self._names.model}>"

    def _repr_html_(self) -> str:
        return _html.paragraph(self._names.model) + self._native.picture()
