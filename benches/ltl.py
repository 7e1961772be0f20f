#!/usr/bin/env python3
"""Time true LTL properties beside Spin's `-a`, one thread each. Needs `spin`, `gcc`, BEEM and an idle machine.

BEEM has a Promela twin of each model used here. Both get the same automaton, and must agree on the verdict and on the
number of states in the product. Times are those of the whole process, with the model already compiled on both sides.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PAN_FLAGS = "-O3 -march=native -w -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DMURMUR -DMEMLIM=20000"
ROUNDS = 5
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

# The edges of a Büchi automaton, with guards in DVE. It starts at location 0 and accepts at location 1.
Edges = list[tuple[int, int, str]]


def not_recurring(p: str) -> Edges:
    """The runs that violate GF p."""
    return [(0, 0, "1"), (0, 1, f"!({p})"), (1, 1, f"!({p})")]


def not_responding(p: str, q: str) -> Edges:
    """The runs that violate GF p -> GF q. This automaton is not weak."""
    loop = [(source, target, f"!({q}) && ({guard})") for source in (1, 2) for target, guard in ((1, p), (2, f"!({p})"))]
    return [(0, 0, "1"), (0, 2, f"!({q})"), *loop]


def any_at(location: str, processes: int) -> str:
    return " || ".join(f"P_{n}.{location}" for n in range(processes))


@dataclass
class Case:
    model: str
    formula: str
    edges: Edges
    depth: int  # the stack that Spin needs


CASES = [
    Case("peterson.4", "GF critical", not_recurring(any_at("CS", 4)), 400_000),
    Case("peterson.4", "GF critical0 -> GF idle0", not_responding("P_0.CS", "P_0.NCS"), 400_000),
    Case("szymanski.4", "GF critical0 -> GF idle0", not_responding("P_0.CS", "P_0.NCS"), 400_000),
]


@dataclass
class Run:
    output: str
    seconds: float
    megabytes: float


def measure(command: list[str], folder: Path, **environment: str) -> Run:
    started = time.monotonic()
    child = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{output}`{' '.join(command)}` ended with {os.waitstatus_to_exitcode(status)}")
    return Run(output, time.monotonic() - started, usage.ru_maxrss / 1024)


def locations(edges: Edges) -> list[int]:
    return sorted({source for source, _, _ in edges})


def dve_product(model: str, edges: Edges) -> str:
    states = ", ".join(f"q{n}" for n in locations(edges))
    steps = ", ".join(f"q{source} -> q{target} {{ guard {guard}; }}" for source, target, guard in edges)
    automaton = f"process Never {{ state {states}; init q0; accept q1; trans {steps}; }}"
    return model.replace("system async;", f"{automaton}\nsystem async property Never;")


def promela_product(model: str, edges: Edges) -> str:
    def label(location: int) -> str:
        return "accept" if location == 1 else f"never{location}"

    def choices(location: int) -> str:
        return " ".join(
            f":: ({guard.replace('.', '@')}) -> goto {label(to)}" for at, to, guard in edges if at == location
        )

    return model + "\nnever {\n" + "".join(f"{label(n)}: if {choices(n)} fi;\n" for n in locations(edges)) + "}\n"


def race(case: Case, spelunk: str, beem: Path, folder: Path) -> None:
    stem = beem / case.model.split(".")[0] / "generated_files" / case.model
    (folder / "m.dve").write_text(dve_product(Path(f"{stem}.dve").read_text(), case.edges))
    (folder / "m.pml").write_text(promela_product(Path(f"{stem}.pm").read_text(), case.edges))

    def run(command: str, *flags: str) -> Run:
        arguments = [spelunk, command, "m.dve", "--json", "--backend", "native", *flags]
        return measure(arguments, folder, SPELUNK_CACHE=str(folder / "cache"))

    states = json.loads(run("explore").output)["states"]
    run("check")  # fills the cache, and exits with 0 only if the property holds
    measure(["spin", "-a", "-o1", "-o2", "-o3", "m.pml"], folder)
    measure(f"gcc {PAN_FLAGS} -o pan pan.c".split(), folder)
    pan = ["./pan", "-a", "-n", f"-w{states.bit_length()}", f"-m{case.depth}"]
    # The three take turns, so that a machine whose speed drifts favours none.
    rounds = [
        (measure(pan, folder, **HUGE_PAGES), run("check", "--threads", "1"), run("check", "--threads", "2"))
        for _ in range(ROUNDS)
    ]
    spin, one, two = (sorted(runs, key=lambda run: run.seconds)[ROUNDS // 2] for runs in zip(*rounds, strict=True))
    if "errors: 0" not in spin.output or not re.search(rf"\b{states} states, stored", spin.output):
        sys.exit(f"{spin.output}Spin does not find {states} states without an error")
    print(
        f"| {case.model} | `{case.formula}` | {states:,} | {spin.seconds:.1f} s, {spin.megabytes:.0f} MB"
        f" | {one.seconds:.2f} s, {one.megabytes:.0f} MB | {spin.seconds / one.seconds:.1f} | {two.seconds:.2f} s |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spelunk", type=Path, help="a release build")
    parser.add_argument("beem", type=Path, help="BEEM's models, with a folder for each family")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases whose model and formula match")
    options = parser.parse_args()
    for case in CASES:
        if re.search(options.only, f"{case.model} {case.formula}"):
            with tempfile.TemporaryDirectory() as folder:
                race(case, str(options.spelunk.resolve()), options.beem, Path(folder))


if __name__ == "__main__":
    main()
