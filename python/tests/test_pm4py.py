"""Mined nets, held against woflan."""

import random

import pm4py
from pm4py.objects.log.obj import Event, EventLog, Trace
from pm4py.objects.petri_net.obj import Marking, PetriNet, ResetInhibitorNet
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to

import spelunk

MINERS = [pm4py.discover_petri_net_inductive, pm4py.discover_petri_net_alpha, pm4py.discover_petri_net_heuristics]


def random_log(rng):
    def case():
        steps = [step for step in "bcde" if rng.random() < 0.8]
        if len(steps) > 1 and rng.random() < 0.4:
            at = rng.randrange(len(steps) - 1)
            steps[at : at + 2] = steps[at + 1], steps[at]
        return Trace([Event({"concept:name": step}) for step in ["a", *steps, "z"]])

    return EventLog([case() for _ in range(rng.randint(2, 5))])


def test_soundness_of_mined_nets_is_that_of_woflan():
    from pm4py.algo.analysis.woflan import algorithm as woflan

    verdicts = []
    for seed in range(20):
        for mine in MINERS:
            mined = mine(random_log(random.Random(seed)))
            expected = woflan.apply(*mined, parameters={"return_asap_when_not_sound": True, "print_diagnostics": False})
            verdicts.append(spelunk.load(mined).check("sound").holds)
            assert verdicts[-1] is expected, (seed, mine.__name__)
    assert min(verdicts.count(True), verdicts.count(False)) >= 5


def net_of(arcs, kind=PetriNet):
    """Places have small letters and transitions capitals. All have one name, which does not tell them apart."""
    net, nodes = kind("net"), {}
    for source, target, *arc_kind in arcs:
        for letter in {source, target} - nodes.keys():
            nodes[letter] = PetriNet.Place("<same>") if letter.islower() else PetriNet.Transition("<same>", letter)
            (net.places if letter.islower() else net.transitions).add(nodes[letter])
        add_arc_from_to(nodes[source], nodes[target], net, type=(arc_kind or [None])[0])
    return (net, Marking({nodes["i"]: 1}), Marking({nodes["o"]: 1})), nodes


def test_results_have_the_users_own_objects():
    mined, nodes = net_of(["iA", "Ap", "iB", "Bq", "pC", "qC", "Co", "pD", "Do", "qE", "Eo"])
    model = spelunk.load(mined)
    verdict = model.check("sound")
    assert verdict.holds is False and verdict.dead_transitions == [nodes["C"]]
    assert {step.transition for step in model.successors(model.initial)} == {nodes["A"], nodes["B"]}
    assert model.initial[nodes["i"]] == 1 and model.check("deadlock-free").holds
    assert "<same>" not in model._repr_html_() + verdict._repr_html_()


def test_inhibitor_and_reset_arcs_keep_their_meaning():
    arcs = ["iA", "Ap", "Aq", "pB", ("q", "B", "inhibitor"), "Bo", "pC", ("q", "C", "reset"), "Co"]
    mined, nodes = net_of(arcs, ResetInhibitorNet)
    model = spelunk.load(mined)
    assert model.check("quasi-live").dead_transitions == [nodes["B"]]
    assert model.check("deadlock-free").holds


def test_structure_and_bounds_are_in_the_users_own_objects():
    mined, nodes = net_of(["iA", "Ap", "pB", "Bi", "Bq", "pC", "Co"])
    model, (i, p, q, o) = spelunk.load(mined), map(nodes.get, "ipqo")
    structure = model.structure()
    assert (structure.p_semiflows, structure.t_semiflows) == ([{i: 1, p: 1, o: 1}], [])
    assert (structure.siphons, set(structure.traps)) == ([{i, p}], {frozenset([q]), frozenset([o])})
    assert {place: verdict.bound for place, verdict in model.bounds().items()} == {i: 1, p: 1, q: None, o: 1}
