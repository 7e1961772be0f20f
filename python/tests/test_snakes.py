"""Live nets, held against SNAKES itself."""

import enum
import random
from collections import Counter, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import pytest
from snakes import nets
from snakes import typing as types
from snakes.nets import Expression, Flush, Inhibitor, MultiArc, Place, Transition, Tuple, Value, Variable, dot

import spelunk

MOST_STATES = 300


@dataclass(frozen=True)
class Box:
    content: int

    def turned(self):
        return Box((self.content + 1) % 3)


def net_of(places, *transitions, **names):
    net = nets.PetriNet("net")
    for name, value in names.items():
        net.globals[name] = value
    for name, tokens in places.items():
        net.add_place(tokens if isinstance(tokens, Place) else Place(name, tokens))
    for number, (inputs, guard, outputs) in enumerate(transitions):
        net.add_transition(Transition(f"t{number}", Expression(guard)))
        for place, arc in inputs.items():
            net.add_input(place, f"t{number}", arc)
        for place, arc in outputs.items():
            net.add_output(place, f"t{number}", arc)
    return net


class RandomNet:
    """Places `n` have numbers, `p` pairs of those, `b` boxes and `d` dots."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        checks = {
            "n0": self.rng.choice([types.tAll, types.Range(0, 3), types.OneOf(0, 1), types.tInteger & types.Less(4)]),
            "n1": self.rng.choice([types.tAll, types.tInteger, types.TypeCheck(lambda token: token != 2)]),
            "p": self.rng.choice([types.tAll, types.CrossProduct(types.OneOf(0, 1), types.tNatural)]),
            "b": types.Instance(Box),
            "d": nets.tBlackToken,
        }
        places = {name: Place(name, [self.token(name) for _ in self.some(3)], check) for name, check in checks.items()}
        self.net = net_of(places, *(self.transition(list(places)) for _ in range(self.rng.randint(2, 5))), Box=Box, K=3)

    def some(self, most):
        return range(self.rng.randint(0, most))

    def token(self, place):
        number = self.rng.randrange(2)
        return {"n": number, "p": (number, self.rng.randrange(2)), "b": Box(number), "d": dot}[place[0]]

    def transition(self, places):
        self.numbers, self.boxes, self.flushed = [], [], []
        first, second = self.rng.sample(places, 2)
        if self.rng.random() < 0.2:
            # SNAKES's inhibitors work only where no variable is bound.
            inputs = {first: Value(self.token(first)), second: Inhibitor(Value(self.token(second)))}
        else:
            inputs = {place: self.input(place) for place in [first, second][: self.rng.randint(1, 2)]}
        guard = self.rng.choice(["True", "True", f"{self.number()} <= {self.number()}", f"{self.number()} != 1"])
        return inputs, guard, {place: self.output(place) for place in self.rng.sample(places, self.rng.randint(1, 2))}

    def input(self, place):
        kind = self.rng.randrange(8)
        if kind == 0:
            self.flushed.append(place)
            return Flush(f"all_{place}")
        if kind == 1:
            return nets.Test(self.pattern(place))
        if kind == 2:
            return MultiArc([self.pattern(place), self.rng.choice([nets.Test, lambda own: own])(self.pattern(place))])
        return self.pattern(place)

    def pattern(self, place):
        if place == "p":
            return Tuple([self.pattern("n"), self.pattern("n")])
        if place == "d" or self.rng.random() < 0.25:
            return Value(self.token(place))
        name = self.rng.choice("uv" if place == "b" else "xyz")
        (self.boxes if place == "b" else self.numbers).append(name)
        return Variable(name)

    def number(self):
        sizes = [f"len(all_{place})" for place in self.flushed]
        return self.rng.choice(["0", "1", *self.numbers * 2, *sizes * 2, *(f"{box}.content" for box in self.boxes)])

    def output(self, place):
        kind, same = self.rng.randrange(8), [f"all_{own}" for own in self.flushed if own[0] == place[0]]
        if same and kind < 5:
            return Flush(f"[(k + 1) % 3 for k in {same[0]}]" if place[0] == "n" and kind < 2 else same[0])
        if kind == 5:
            return MultiArc([self.term(place), self.term(place)])
        return nets.Test(self.term(place)) if kind == 6 else self.term(place)

    def term(self, place):
        if place == "p":
            return Tuple([self.term("n"), self.term("n")])
        if place == "b":
            return Expression(
                self.rng.choice([f"Box({self.number()} % 2)", *(f"{box}.turned()" for box in self.boxes)])
            )
        if place == "d":
            return Value(dot)
        sums = [Expression(f"({self.number()} + {self.number()} + 1) % K"), Expression(f"min({self.number()} + 1, 5)")]
        return self.rng.choice([Value(self.token(place)), *sums, *map(Variable, self.numbers)])


def frozen(marking):
    return frozenset((place, token, count) for place, tokens in marking for token, count in Counter(tokens).items())


def without_flushes(binding):
    return frozenset((name, value) for name, value in binding if not name.startswith("all_"))


def graph_in_snakes(net):
    """Its states and edges, unless they are too many."""
    graph = nets.StateGraph(net)
    for _ in graph:
        if len(graph) > MOST_STATES or any(len(tokens) > 8 for tokens in graph.net.get_marking().values()):
            return None
    states = [frozen((place, list(tokens)) for place, tokens in graph[number].items()) for number in range(len(graph))]
    edges = Counter(
        (states[source], transition.name, without_flushes(mode.items()), states[target])
        for source in range(len(graph))
        for target, transition, mode in graph.successors(source)
    )
    return set(states), edges


def marking_of(state):
    return frozen((place, list(tokens.elements())) for place, tokens in state.items())


def assert_same_graph(net, expected):
    model = spelunk.load(net)
    graph, found = model.graph(), model.explore()
    edges = Counter(
        (marking_of(source), transition.name, frozenset(binding.items()), marking_of(target))
        for source, transition, binding, target in graph.edges()
    )
    assert (set(map(marking_of, graph.states)), edges) == expected
    assert (found.states, found.transitions) == (len(expected[0]), expected[1].total())


def test_random_nets_have_the_state_graph_of_snakes():
    sizes = []
    for seed in range(250):
        net = RandomNet(seed).net
        if expected := graph_in_snakes(net):
            print("seed", seed)
            assert_same_graph(net, expected)
            sizes.append(len(expected[0]))
    assert sum(size > 5 for size in sizes) > 25


def test_tokens_that_python_calls_equal_are_one_colour():
    Point, Level = namedtuple("Point", "x y"), enum.IntEnum("Level", "LOW HIGH")
    tokens = [1, 1.0, True, Level.LOW, Point(1, 2), (1, 2), 2**70, 0.5, frozenset([1]), None, "", b"x"]
    net = net_of({"a": tokens, "b": []}, ({"a": Variable("x"), "b": Flush("all_b")}, "not all_b", {"b": Variable("x")}))
    assert spelunk.load(net).explore().states == 1 + len(set(tokens))


@pytest.mark.parametrize(
    ("tokens", "guard"),
    [
        ((1, True, 1.0), "type(x) is int"),
        (((1,), (True,)), "repr(x) == '(1,)'"),
        ((0.5, Fraction(1, 2)), "hasattr(x, 'denominator')"),
        ((Decimal("0.5"), Decimal("0.50")), "len(str(x)) == 3"),
        ((frozenset([1]),), "isinstance(x, set)"),
        ((3,), "range(x) == [0, 1, 2] or not zip([], [])"),
    ],
)
def test_a_guard_sees_the_token_of_its_own_place_as_python_does(tokens, guard):
    places = {f"p{number}": [token] for number, token in enumerate(tokens)}
    net = net_of(places, *(({place: Variable("x")}, guard, {}) for place in places))
    assert_same_graph(net, graph_in_snakes(net))


def test_python_is_called_once_for_each_binding():
    calls = Counter()

    def turn(box):
        calls[box] += 1
        return box.turned()

    steps = [({place: Variable("x")}, "True", {place: Expression("turn(x)")}) for place in "abcd"]
    model = spelunk.load(net_of({place: [Box(0)] for place in "abcd"}, *steps, turn=turn))
    assert model.explore(threads=2).states == 3**4
    assert model.check(ctl='AG EF a("Box(content=2)") == 1').holds
    assert calls == {Box(0): 4, Box(1): 4, Box(2): 4}


def test_an_exception_is_a_fault_with_its_trace():
    net = net_of({"n": [3]}, ({"n": Variable("x")}, "(1.0 / x).is_integer() or True", {"n": Expression("x - 1")}))
    model = spelunk.load(net)
    fault = model.explore().fault
    assert "ZeroDivisionError" in fault.message
    assert [(step.transition, step.binding) for step in fault.trace] == [
        (net.transition("t0"), {"x": x}) for x in (3, 2, 1)
    ]
    with pytest.raises(spelunk.ModelFault, match="ZeroDivisionError"):
        model.successors(fault.trace[-1].state)
    assert model.check(invariant="n == 1").holds is None


def test_python_that_exits_or_makes_no_token_only_faults():
    for source, message in [("__import__('sys').exit(1)", "SystemExit"), ("bytearray(x)", "unhashable")]:
        net = net_of({"n": [3]}, ({"n": Variable("x")}, "True", {"n": Expression(source)}))
        assert message in spelunk.load(net).explore().fault.message


def test_a_net_without_an_end_of_colours_can_be_walked_and_refuted():
    net = net_of({"n": [Box(0)]}, ({"n": Variable("x")}, "True", {"n": Expression("Box(x.content + 1)")}), Box=Box)
    model = spelunk.load(net)
    assert model.explore(max_states=50).stopped == "states"
    state = model.initial
    for _ in range(20):
        ((_, _, state),) = model.successors(state)
    assert state[net.place("n")] == {Box(20): 1}


def test_an_inhibitor_blocks_beside_variables_too():
    inputs = {"a": Variable("x"), "b": Inhibitor(Variable("y"), Expression("y > 1"))}
    assert spelunk.load(net_of({"a": [1, 2], "b": []}, (inputs, "True", {"b": Variable("x")}))).explore().states == 4


def test_what_fires_in_its_own_way_is_refused():
    class Timed(Transition):
        def enabled(self, binding):
            return False

    net = net_of({"a": [1]})
    net.add_transition(Timed("t"))
    with pytest.raises(spelunk.ModelError, match="in its own way"):
        spelunk.load(net)


def test_the_pnml_of_snakes_has_the_same_states(tmp_path):
    moves = ({"a": MultiArc([Variable("x"), Variable("y")])}, "x < y", {"a": Expression("y - x"), "b": Value("s")})
    net = net_of({"a": [1, 2, 3, 5], "b": []}, moves)
    (tmp_path / "net.pnml").write_text(nets.dumps(net))
    assert spelunk.load(tmp_path / "net.pnml").explore().states == len(graph_in_snakes(net)[0]) > 10
