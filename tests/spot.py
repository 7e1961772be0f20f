"""Has Spot load a .dve2C. It prints the states, the transitions, and whether each LTL formula holds.

    spot.py FILE.dve2C [FORMULA...]
"""

import json
import sys

import spot
import spot.ltsmin


def holds(model: spot.ltsmin.model, text: str) -> bool:
    """A state without a step repeats for ever, as it does for spelunk."""
    formula = spot.formula(text)
    atoms = [atom.ap_name() for atom in spot.atomic_prop_collect(formula)]
    kripke = model.kripke(atoms, dead=spot.formula.tt(), compress=0)
    return not kripke.intersects(spot.translate(spot.formula.Not(formula)))


def main() -> None:
    model = spot.ltsmin.load(sys.argv[1])
    size = spot.stats_reachable(model.kripke([], dead=spot.formula.ff(), compress=0))
    verdicts = [holds(model, text) for text in sys.argv[2:]]
    print(json.dumps({"states": size.states, "transitions": size.edges, "holds": verdicts}))


if __name__ == "__main__":
    main()
