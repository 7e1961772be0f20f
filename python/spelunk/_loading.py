"""Reading a model from a file, a text or a live net."""

import json
import os
from typing import Any

from . import _errors, _from_pm4py, _from_snakes, _native
from ._call import Call
from ._evaluator import Evaluator
from ._model import Model
from ._names import Names, Nodes
from ._values import Objects


def load(source: object, /, *, run_python: bool = False, **parameters: object) -> Model:
    """Reads a path, a text, a net of SNAKES, or pm4py's `(net, initial, final)`.

    Keywords set the parameters of DVE and the constants of ABCD. With `run_python`, ABCD may import modules and use all
    of Python, so that it has to be trusted like a program. A live net of SNAKES always may.
    """
    objects = Objects()
    name, content, nodes = _read(source, objects)
    settings = {key: _setting(value) for key, value in parameters.items()}
    evaluator = Evaluator(objects) if run_python or "net" in content else None
    with Call({}) as call:
        native = _native.Model(call, json.dumps({"name": name, "content": content, "parameters": settings}), evaluator)
    names = Names(native, nodes, objects)
    for warning in names.warnings:
        _errors.warn(warning)
    return Model(native, names)


def _read(source: Any, objects: Objects) -> tuple[str, dict[str, Any], Nodes]:
    if isinstance(source, str) and _is_text(source):
        return "model", {"text": source}, Nodes()
    if isinstance(source, str | os.PathLike):
        return "", {"path": os.fsdecode(source)}, Nodes()
    if _from_snakes.is_net(source):
        nodes = Nodes(source.place(), source.transition())
        return str(source.name), {"net": _from_snakes.describe(source, nodes, objects)}, nodes
    if _from_pm4py.is_marked_net(source):
        nodes = _from_pm4py.nodes_of(source[0])
        return str(source[0].name or "net"), {"text": _from_pm4py.pnml(nodes, *source)}, nodes
    raise TypeError("load() takes a path, a text, a net of SNAKES or pm4py's (net, initial, final)")


def _setting(value: object) -> dict[str, str]:
    """ABCD takes an expression of Python, and DVE a number or a macro's text. The library tells which it reads."""
    return {"abcd": repr(value), "dve": str(int(value) if isinstance(value, bool) else value)}


def _is_text(source: str) -> bool:
    """A model on one line has one of these signs, which names of files hardly have."""
    return "\n" in source or (any(sign in source for sign in ";{<>") and not os.path.exists(source))
