#!/usr/bin/env python3
"""Exports DVE models as Promela, and compares what Spin counts with what spelunk counts.

    benches/promela.py target/release/spelunk models/*.dve

It needs spin and cc. The exit status is 1 if a count differs.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

Counts = dict[str, int]


def run(folder: str, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def count_with_spin(folder: str, states: int) -> Counts:
    run(folder, "spin", "-DNO_ASSERTIONS", "-a", "model.pml")
    run(folder, "cc", "-O0", "-w", "-fwrapv", "-DSAFETY", "-DNOREDUCE", "-DVECTORSZ=8192", "pan.c", "-o", "pan")
    report = run(folder, "./pan", "-c0", "-n", f"-m{states + 10}", f"-w{max(10, states.bit_length())}")

    def figure(pattern: str) -> int:
        found = re.search(pattern, report)
        assert found, report
        return int(float(found[1]))

    return {
        "states": figure(r"(\S+) states, stored"),
        # Spin counts the arrival in the initial state.
        "transitions": figure(r"(\S+) transitions \(=") - 1,
        "deadlocks": figure(r"errors: (\d+)"),
    }


def agrees(spelunk: str, model: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        try:
            ours = json.loads(
                run(folder, spelunk, "explore", str(model), "--json", "--backend=interpret", "--threads=1")
            )
            run(folder, spelunk, "export", str(model), "--to", "promela", "-o", "model.pml")
            theirs = count_with_spin(folder, ours["states"])
        except subprocess.CalledProcessError as error:
            print(f"FAILED  {model.name}: {error}\n{error.stdout}{error.stderr}", flush=True)
            return False
    same = all(ours[name] == count for name, count in theirs.items())
    print("same   " if same else "DIFFERS", model.name, theirs, flush=True)
    return same


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    spelunk, *models = (Path(argument).resolve() for argument in sys.argv[1:])
    results = [agrees(str(spelunk), model) for model in models]
    print(f"{sum(results)} of {len(results)} agree")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
