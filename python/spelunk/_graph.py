"""A whole state space in memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ._names import Binding, Names
from ._state import State

if TYPE_CHECKING:
    import networkx
    import pandas


class States(tuple[State, ...]):
    """The reachable states, of which the first is the initial one."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each state, and a column for each name."""
        import pandas

        return pandas.DataFrame([dict(state) for state in self])

    def __repr__(self) -> str:
        return f"<{len(self):,} states>"


class Edge(NamedTuple):
    source: State
    transition: Any
    binding: Binding
    target: State


class Graph:
    """The reachable `states`, and an edge for each step."""

    def __init__(self, names: Names, nodes: list[dict[str, Any]]) -> None:
        self._names = names
        self._steps = [node["steps"] for node in nodes]
        self.states = States(State(names, node["values"]) for node in nodes)

    def edges(self) -> Iterator[Edge]:
        for source, steps in zip(self.states, self._steps, strict=True):
            for step in steps:
                # Where a property process moves alone, the step has no label.
                transition, binding = (None, {}) if step["label"] is None else self._names.mode(step["label"])
                yield Edge(source, transition, binding, self.states[step["to"]])

    def to_networkx(self) -> "networkx.MultiDiGraph[State]":
        """The states are its nodes, and each edge has a `transition` and a `binding`."""
        import networkx

        graph: networkx.MultiDiGraph[State] = networkx.MultiDiGraph(initial=self.states[0])
        graph.add_nodes_from(self.states)
        for source, transition, binding, target in self.edges():
            graph.add_edge(source, target, transition=transition, binding=binding)
        return graph

    def __repr__(self) -> str:
        return f"<Graph of {len(self.states):,} states and {sum(map(len, self._steps)):,} edges>"
