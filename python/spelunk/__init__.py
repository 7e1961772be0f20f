"""A model checker for DVE models and Petri nets. Start with `load`."""

from ._call import Limits, Progress
from ._errors import Error, FormulaError, Incomplete, ModelError, ModelFault, ModelWarning
from ._graph import Edge, Graph, States
from ._loading import load
from ._model import Model
from ._results import Command, Count, Exploration, Fault, Profile, Structure, Verdict
from ._state import State
from ._trace import Step, Trace

__all__ = [
    "Command",
    "Count",
    "Edge",
    "Error",
    "Exploration",
    "Fault",
    "FormulaError",
    "Graph",
    "Incomplete",
    "Limits",
    "Model",
    "ModelError",
    "ModelFault",
    "ModelWarning",
    "Profile",
    "Progress",
    "State",
    "States",
    "Step",
    "Structure",
    "Trace",
    "Verdict",
    "load",
]
