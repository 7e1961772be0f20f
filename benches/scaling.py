#!/usr/bin/env python3
"""Measures how time and memory grow from a large input of each kind to one of ten times its size.

    benches/scaling.py target/release/spelunk                    every case
    benches/scaling.py target/release/spelunk dve hoa            those whose names start so
    benches/scaling.py target/release/spelunk net --keep inputs  and leave the larger inputs there, for a profiler

Times are processor times, so a busy machine will do. A ratio of 10 is linear growth, and one of 100 quadratic.
The exit status is 1 if a run fails or is cut off, or if a ratio is above 25, or 250 where the work is quadratic.
"""

import argparse
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Inputs are written piece by piece, since the peak memory of a child is never less than that of this script.
Text = Iterator[str]
Generator = Callable[[int], Text]

FACTOR = 10
STEEP = 25
SEARCH = "--backend interpret --threads 1"
START = f"{SEARCH} --max-states 1"
CHECK = f"{START} --only search"
DECIDE = f"{SEARCH} --only search"


def processes(count: int) -> Text:
    """A ring in which each process passes a token on by rendezvous."""
    yield from (f"channel c{i};\n" for i in range(count))
    for i in range(count):
        yield f"process P{i} {{ byte x; state idle, busy; init {'idle' if i else 'busy'}; trans\n"
        yield f"idle -> busy {{ sync c{i}?x; }}, busy -> idle {{ sync c{(i + 1) % count}!1 - x; }}; }}\n"
    yield "system async;\n"


def locations(count: int) -> Text:
    yield "process P { byte x; state s0"
    yield from (f", s{i}" for i in range(1, count))
    yield f"; init s0; trans s{count - 1} -> s0 {{}}"
    yield from (f",\ns{i} -> s{i + 1} {{ effect x = (x + 1) % 7; }}" for i in range(count - 1))
    yield "; }\nsystem async;\n"


def transitions(count: int) -> Text:
    yield "int x; process P { state s; init s; trans s -> s {}"
    yield from (f",\ns -> s {{ guard x == {i}; effect x = {i + 1}; }}" for i in range(count))
    yield "; }\nsystem async;\n"


def variables(count: int) -> Text:
    """Each is set from the one before, so a range has a long way to travel."""
    yield "byte v0 = 1;\n"
    yield from (f"byte v{i};\n" for i in range(1, count))
    yield "process P { state s; init s; trans s -> s {}"
    yield from (f",\ns -> s {{ guard v{i}; effect v{i + 1} = v{i}, v{i} = 0; }}" for i in range(count - 1))
    yield "; }\nsystem async;\n"


def counter(steps: int) -> Text:
    """Its only run has so many steps, a multiple of 100, and ends in a deadlock."""
    yield f"int high, low; process P {{ state s; init s; trans s -> s {{ guard high < {steps // 100};"
    yield " effect low = (low + 1) % 100, high = high + (low == 0); }; }\nsystem async;\n"


def grid(states: int) -> Text:
    yield f"int x, y; process P {{ state s; init s; trans s -> s {{ guard x < {states // 1000}; effect x = x + 1; }},"
    yield " s -> s { guard y < 1000; effect y = y + 1; }; }\nsystem async;\n"


def typed_processes(count: int) -> Text:
    """An array of processes with an array of channels, and a quantifier over all of them."""
    yield f"type Id = 0..{count - 1}; channel link[Id];\n"
    yield "process P[i: Id] { bool seen; state idle, busy; init idle; trans\n"
    yield "Take: idle -> busy { sync link[i]?; },\n"
    yield f"Pass: busy -> idle {{ sync link[(i + 1) % {count}]!; effect seen = true; }}; }}\n"
    yield "invariant few: (count i in Id: P[i].busy) <= 1;\nsystem async;\n"


def typed_parameters(count: int) -> Text:
    """One transition is written out for each value of its parameter."""
    yield f"type Id = 1..{count}; type Slot = record {{ bool used; 0..3 age; }}; Slot slots[Id];\n"
    yield "process P { state s; init s; trans\n"
    yield "Use(i: Id): s -> s { guard not slots[i].used; effect slots[i] = Slot { true, 1 }; }; }\nsystem async;\n"


def abcd_actions(count: int) -> Text:
    yield "buffer turn : int = 0\n("
    yield from (f"[turn<>({i} = {(i + 1) % count})] +\n" for i in range(count - 1))
    yield f"[turn<>({count - 1} = 0)]) * [False]\n"


def abcd_values(count: int) -> Text:
    yield f"buffer n : int = 0\n[n-(x), n+((x + 1) % {count})] * [False]\n"


def snakes_ring(count: int) -> Text:
    """The PNML of SNAKES, in which one integer goes round."""
    token = (
        "<multiset><item><value><object type='int'>7</object></value><multiplicity>1</multiplicity></item></multiset>"
    )
    variable = "<inscription><variable>x</variable></inscription>"
    yield "<pnml><net id='n'>\n"
    for i in range(count):
        yield f"<place id='p{i}'><type domain='universal'/>"
        yield f"<initialMarking>{'<multiset/>' if i else token}</initialMarking></place>\n"
        yield f"<transition id='t{i}'/><arc id='a{i}' source='p{i}' target='t{i}'>{variable}</arc>\n"
        yield f"<arc id='b{i}' source='t{i}' target='p{(i + 1) % count}'>{variable}</arc>\n"
    yield "</net></pnml>\n"


def template(count: int) -> Text:
    yield "define(`lamp', `process Lamp$1 { state off, on; init off; trans off -> on {}, on -> off {}; }\n')\n"
    yield f"forloop(i, 1, {count}, `lamp(i)')\nsystem async;\n"


def small_template(_: int) -> Text:
    yield "default(N, 1)\n"
    yield from counter(100)


def description(count: int) -> Text:
    yield "<model>\n"
    for i in range(count):
        yield f"<instance id='{i}'><parameters>N={i}</parameters></instance>\n"
        yield f"<ap><ap-name>a{i}</ap-name><ap-expression>low == {i}</ap-expression></ap>\n"
        yield f"<property id='{i}' prop-type='reachability'><formula>a{i}</formula></property>\n"
    yield "</model>\n"


def ring(count: int) -> Text:
    yield "pl p0 (1)\n"
    yield from (f"tr t{i} p{i} -> p{(i + 1) % count}\n" for i in range(count))


def ndr_ring(count: int) -> Text:
    yield from (f"p {i}.0 0.0 p{i} {int(i == 0)} n\nt {i}.0 50.0 t{i} 0 w n\n" for i in range(count))
    yield from (f"e p{i} t{i} 1 n\ne t{i} p{(i + 1) % count} 1 n\n" for i in range(count))
    yield "h ring\n"


def lola_ring(count: int) -> Text:
    yield f"PLACE {', '.join(f'p{i}' for i in range(count))};\nMARKING p0;\n"
    yield from (f"TRANSITION t{i} CONSUME p{i}; PRODUCE p{(i + 1) % count};\n" for i in range(count))


def chain(count: int) -> Text:
    """Its deadlock lies behind every transition."""
    yield "pl p0 (1)\n"
    yield from (f"tr t{i} p{i} -> p{i + 1}\n" for i in range(count))


def star(count: int) -> Text:
    """Every transition takes or gives one lock."""
    yield "pl lock (1)\n"
    yield from (f"pl a{i} (1)\ntr t{i} a{i} lock -> b{i}\ntr u{i} b{i} -> a{i} lock\n" for i in range(count))


def switches(count: int) -> Text:
    """No two have a place in common."""
    yield from (f"pl off{i} (1)\ntr t{i} off{i} -> on{i}\ntr u{i} on{i} -> off{i}\n" for i in range(count))


def fork(count: int) -> Text:
    """Two transitions have all the arcs."""
    yield "pl start (1)\ntr fork start ->"
    yield from (f" p{i}" for i in range(count))
    yield "\ntr join"
    yield from (f" p{i}" for i in range(count))
    yield " -> start\n"


def pnml_ring(count: int) -> Text:
    yield "<pnml><net id='n'><page id='g'>\n"
    for i in range(count):
        yield f"<place id='p{i}'><initialMarking><text>{int(i == 0)}</text></initialMarking></place>\n"
        yield f"<transition id='t{i}'/><arc id='a{i}' source='p{i}' target='t{i}'/>\n"
        yield f"<arc id='b{i}' source='t{i}' target='p{(i + 1) % count}'/>\n"
    yield "</page></net></pnml>\n"


def pnml_references(count: int) -> Text:
    """Each transition has a page, and reaches the only place through the references of all pages before."""
    yield "<pnml><net id='n'><place id='r0'><initialMarking><text>1</text></initialMarking></place>\n"
    for i in range(1, count):
        yield f"<page id='g{i}'><referencePlace id='r{i}' ref='r{i - 1}'/><transition id='t{i}'/>"
        yield f"<arc id='a{i}' source='r{i}' target='t{i}'/></page>\n"
    yield "</net></pnml>\n"


def coloured_ring(places: int, colours: int) -> Text:
    """One token goes round, and changes to the next colour at each step."""

    def label(name: str, term: str) -> str:
        return f"<{name}><structure>{term}</structure></{name}>"

    sort, x = "<usersort declaration='C'/>", "<variable refvariable='x'/>"
    taken, given = (label("hlinscription", term) for term in (x, f"<successor><subterm>{x}</subterm></successor>"))
    yield "<pnml><net id='n'><declaration><structure><declarations><namedsort id='C' name='C'><cyclicenumeration>\n"
    yield from (f"<feconstant id='c{i}' name='c{i}'/>\n" for i in range(colours))
    yield f"</cyclicenumeration></namedsort><variabledecl id='x' name='x'>{sort}</variabledecl>"
    yield "</declarations></structure></declaration><page id='g'>\n"
    for i in range(places):
        marking = "" if i else label("hlinitialMarking", "<useroperator declaration='c0'/>")
        yield f"<place id='p{i}'>{label('type', sort)}{marking}</place><transition id='t{i}'/>\n"
        yield f"<arc id='a{i}' source='p{i}' target='t{i}'>{taken}</arc>\n"
        yield f"<arc id='b{i}' source='t{i}' target='p{(i + 1) % places}'>{given}</arc>\n"
    yield "</page></net></pnml>\n"


def properties(count: int) -> Text:
    yield from (f"define d{i} = p{i} + p{(i + 1) % count}\ninvariant i{i}: d{i} <= 1\n" for i in range(count))


def temporal(kind: str, pattern: str, count: int) -> Text:
    """Formulas about a counter, each with a number of its own."""
    yield from (f"{kind} f{i}: {pattern.format(i)}\n" for i in range(count))


def formulas(count: int) -> Text:
    yield "<property-set>\n"
    for i in range(count):
        yield f"<property><id>f{i}</id><formula><exists-path><finally><is-fireable><transition>t{i}</transition>"
        yield "</is-fireable></finally></exists-path></formula></property>\n"
    yield "</property-set>\n"


def wide_formula(count: int) -> Text:
    yield "<property-set><property><id>f</id><formula><exists-path><finally><conjunction>\n"
    yield from (f"<is-fireable><transition>t{i}</transition></is-fireable>\n" for i in range(count))
    yield "</conjunction></finally></exists-path></formula></property></property-set>\n"


def automaton(states: int) -> Text:
    yield f'HOA: v1\nStates: {states}\nStart: 0\nAP: 1 "low == 0"\nAcceptance: 1 Inf(0)\n--BODY--\n'
    yield from (f"State: {i}{'' if i else ' {0}'}\n[0] {(i + 1) % states}\n[!0] {i}\n" for i in range(states))
    yield "--END--\n"


@dataclass
class Case:
    name: str
    size: int
    unit: str
    files: dict[str, Generator]
    command: str
    preparation: str | None = None
    is_quadratic: bool = False


def cases() -> Iterator[Case]:
    for shape, size in ((processes, 500), (locations, 3000), (transitions, 3000), (variables, 3000)):
        for command in ("lint m.dve", "fmt --check m.dve", f"explore m.dve {START}"):
            yield Case(f"dve-{shape.__name__}-{command.split()[0]}", size, shape.__name__, {"m.dve": shape}, command)
    for shape, size, unit in ((typed_processes, 500, "processes"), (typed_parameters, 1000, "values")):
        yield Case(shape.__name__.replace("_", "-"), size, unit, {"m.dve": shape}, f"explore m.dve {START}")
    for shape, size, unit in ((abcd_actions, 500, "actions"), (abcd_values, 5000, "values")):
        yield Case(shape.__name__.replace("_", "-"), size, unit, {"m.abcd": shape}, "info m.abcd")
    yield Case("snakes-ring", 2000, "places", {"m.pnml": snakes_ring}, "info m.pnml")
    yield Case("template", 2000, "processes", {"m.mdve": template}, "lint m.mdve")
    files: dict[str, Generator] = {"m.xml": description, "m.mdve": small_template}
    yield Case("description", 400, "properties", files, f"check m.xml {CHECK}")
    for shape, unit in ((ring, "places"), (star, "clients"), (fork, "branches")):
        yield Case(f"net-{shape.__name__}", 5000, unit, {"m.net": shape}, f"explore m.net {START}")
    yield Case("net-invariants", 2000, "clients", {"m.net": star}, "info m.net --invariants")
    # Each step of a trace is confirmed on a whole state, and the chain has more of both.
    yield Case("net-counterexample", 1000, "steps", {"m.net": chain}, f"check m.net {DECIDE}", is_quadratic=True)
    count = "count m.net --threads 1 --only diagrams"
    yield Case("net-count-switches", 1000, "switches", {"m.net": switches}, count)
    # In any order, each transition spans the levels between its client and the lock.
    yield Case("net-count-star", 200, "clients", {"m.net": star}, count, is_quadratic=True)
    yield Case("ndr-ring", 5000, "places", {"m.ndr": ndr_ring}, "info m.ndr")
    yield Case("lola-ring", 5000, "places", {"m.lola": lola_ring}, "info m.lola")
    yield Case("pnml-ring", 10_000, "places", {"m.pnml": pnml_ring}, "info m.pnml")
    yield Case("pnml-references", 10_000, "pages", {"m.pnml": pnml_references}, "info m.pnml")
    yield Case("coloured-colours", 5000, "colours", {"m.pnml": lambda size: coloured_ring(2, size)}, "info m.pnml")
    yield Case("coloured-places", 2000, "places", {"m.pnml": lambda size: coloured_ring(size, 3)}, "info m.pnml")
    for name, size, unit, shape in (
        ("properties", 1000, "properties", properties),
        ("xml-formulas", 1000, "formulas", formulas),
        ("xml-atoms", 2000, "atoms", wide_formula),
    ):
        yield Case(name, size, unit, {"m.net": ring, "asked": shape}, f"check m.net --properties asked {CHECK}")
    for kind, size, pattern in (("ctl", 500, "AG EF low <= {}"), ("ltl", 100, "GF low <= {}")):
        files = {"m.dve": lambda _: counter(100), "asked": partial(temporal, kind, pattern)}
        yield Case(f"properties-{kind}", size, "formulas", files, f"check m.dve --properties asked {DECIDE}")
    files = {"m.dve": lambda _: counter(100), "m.hoa": automaton}
    yield Case("hoa", 2000, "states", files, f"check m.dve --hoa m.hoa {CHECK}")
    replay, walk = "replay m.dve t.json", "simulate m.dve --trace t.json --steps"
    yield Case("trace-long", 10_000, "steps", {"m.dve": counter}, replay, f"{walk} {{size}}")
    yield Case("trace-wide", 500, "processes", {"m.dve": processes}, replay, f"{walk} 100")
    save = f"explore m.dve {SEARCH} --checkpoint saved --max-states {{size}}"
    yield Case("checkpoint", 1_000_000, "states", {"m.dve": grid}, f"explore m.dve {SEARCH} --resume saved", save)


@dataclass
class Cost:
    seconds: float
    megabytes: float
    failure: str | None


def run(options: argparse.Namespace, folder: Path, command: str) -> Cost:
    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (options.patience, options.patience + 1))

    line, environment = [options.spelunk, *shlex.split(command)], os.environ | {"SPELUNK_CACHE": str(folder / "cache")}
    with open(folder / "stderr", "w+") as errors:
        child = subprocess.Popen(
            line, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=confine
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        failure = None
        if child.returncode == -signal.SIGXCPU:
            failure = "cut off"
        elif child.returncode not in (0, 1, 3):
            failure = f"status {child.returncode}: {errors.readline(200).strip()}"
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, failure)


def measure(options: argparse.Namespace, case: Case, size: int, folder: Path) -> Cost:
    folder.mkdir(parents=True)
    for name, generator in case.files.items():
        with open(folder / name, "w") as file:
            file.writelines(generator(size))
    if case.preparation and (preparation := run(options, folder, case.preparation.format(size=size))).failure:
        sys.exit(f"{case.name}: `{case.preparation}`: {preparation.failure}")
    return run(options, folder, case.command)


def report(options: argparse.Namespace, case: Case) -> bool:
    """Says whether the case scales."""
    with tempfile.TemporaryDirectory() as name:
        small = measure(options, case, case.size, Path(name, "small"))
        large = measure(options, case, FACTOR * case.size, Path(options.keep or name, case.name).absolute())
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    is_steep = max(time, memory) > STEEP * (FACTOR if case.is_quadratic else 1)
    remark = small.failure or large.failure or ("steep" if is_steep else "")
    times = f"{small.seconds:7.3f} {large.seconds:7.3f} {time:6.1f}"
    peaks = f"{small.megabytes:6.0f} {large.megabytes:6.0f} {memory:6.1f}"
    print(f"{case.name:24} {case.size:9,} {case.unit:12} {times} {peaks}  {remark}".rstrip(), flush=True)
    return not remark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spelunk", type=os.path.abspath)
    parser.add_argument("names", nargs="*", default=[""], metavar="CASE")
    parser.add_argument("--patience", type=int, default=30, metavar="SECONDS", help="when a run is cut off")
    parser.add_argument("--keep", metavar="DIR", help="a new folder for the larger inputs")
    options = parser.parse_args()
    chosen = [case for case in cases() if case.name.startswith(tuple(options.names))]
    if not chosen:
        parser.error(f"the cases are {', '.join(case.name for case in cases())}")
    print(f"{'':24} {'size':>9} {'':12} {'s':>7} {'10x, s':>7}  ratio    MiB    10x  ratio")
    sys.exit(not all([report(options, case) for case in chosen]))


if __name__ == "__main__":
    main()
