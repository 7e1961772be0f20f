"""A net of pm4py as PNML. Its own writer loses which object is which."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from ._errors import ModelError
from ._names import Nodes

# These change when a transition is enabled.
DATA_KEYS = ("guard", "readVariable", "writeVariable")


def is_marked_net(source: Any) -> bool:
    return isinstance(source, tuple | list) and len(source) in (2, 3) and hasattr(source[0], "arcs")


def nodes_of(net: Any) -> Nodes:
    """They are kept in sets, whose order differs from run to run."""
    places, transitions = (sorted(own, key=lambda node: str(node.name)) for own in (net.places, net.transitions))
    return Nodes(places, transitions, lambda node: getattr(node, "label", None) or node.name)


def pnml(nodes: Nodes, net: Any, initial: Any, final: Any = None) -> str:
    root = Element("pnml")
    element = SubElement(root, "net", id="", type="http://www.pnml.org/version-2009/grammar/ptnet")
    page = SubElement(element, "page")
    places = {name: SubElement(page, "place", id=name) for name in nodes.places}
    for place, tokens in initial.items():
        _add_text(SubElement(places[_name(nodes, place)], "initialMarking"), tokens)
    for name, transition in nodes.transitions.items():
        _add_transition(page, name, transition)
    for source, target, arc in sorted(
        ((_name(nodes, arc.source), _name(nodes, arc.target), arc) for arc in net.arcs), key=lambda ends: ends[:2]
    ):
        _add_arc(SubElement(page, "arc", source=source, target=target), arc)
    if final:
        marking = SubElement(SubElement(element, "finalmarkings"), "marking")
        for place, tokens in final.items():
            _add_text(SubElement(marking, "place", idref=_name(nodes, place)), tokens)
    return tostring(root, encoding="unicode")


def _name(nodes: Nodes, node: object) -> str:
    name = nodes.name(node)
    if name not in nodes.by_name or name is None:
        raise ModelError(f"{node!r} is not in the net")
    return name


def _add_transition(page: Element, name: str, transition: Any) -> None:
    if any(transition.properties.get(key) for key in DATA_KEYS):
        raise ModelError(f"transition `{name}` has a guard or variables, and nets with data are not read")
    SubElement(page, "transition", id=name)


def _add_arc(element: Element, arc: Any) -> None:
    kind = {"InhibitorArc": "inhibitor", "ResetArc": "reset"}.get(type(arc).__name__, arc.properties.get("arctype"))
    if kind is not None:
        _add_text(SubElement(element, "arctype"), kind)
    # In pm4py any token blocks an inhibitor arc, whatever its weight.
    if kind not in ("inhibitor", "reset"):
        _add_text(SubElement(element, "inscription"), arc.weight)


def _add_text(element: Element, text: object) -> None:
    SubElement(element, "text").text = str(text)
