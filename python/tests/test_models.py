"""The module on files and texts."""

import _thread
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import networkx
import pytest

import spelunk

COUNTER = "const byte N = 3; byte x; process P { state s; init s; trans s -> s { guard x < N; effect x = x + 1; }; }"
COUNTER += " system async;"
ENDLESS = (
    "int x, y, z; process P { state s; init s; trans "
    + ", ".join(f"s -> s {{ effect {name} = ({name} + 1) % 30000; }}" for name in "xyz")
    + "; } system async;"
)


@pytest.mark.parametrize(
    "name", ["peterson.dve", "alternating_bit.dve", "triage.net", "swap-sort.pnml", "two_phase_commit.dve", "lift.abcd"]
)
def test_a_search_by_successors_finds_what_explore_does(name):
    model = spelunk.load(Path("models") / name)
    seen, waiting, edges = {model.initial}, [model.initial], 0
    while waiting and len(seen) < 1500:
        for _, _, target in model.successors(waiting.pop()):
            edges += 1
            if target not in seen:
                seen.add(target)
                waiting.append(target)
    found, states = model.explore(), set(model.states())
    assert len(states) == found.states == model.count().states and seen <= states
    assert waiting or (len(seen), edges) == (found.states, found.transitions)


def test_parameters_tables_and_graphs():
    model = spelunk.load(COUNTER, N=5)
    assert list(model.states().to_pandas()["x"]) == [0, 1, 2, 3, 4, 5]
    graph, last = model.graph().to_networkx(), model.check().trace[-1].state
    assert networkx.shortest_path_length(graph, model.initial, last) == 5 and last == {"x": 5, "P": "s"}
    assert model.check(bound="x").bound == 5 and sum(model.profile().share.values()) == 1


def test_typed_values_are_pythons_own():
    model = spelunk.load(
        """const bool SENDS = false; type Kind = enum { Ask, Tell }; type Id = optional 0..3;
        Kind kind = Tell; Id owner; bool busy; channel {Kind, Id, bool, byte} box[1];
        process P { state none, sent; init none; trans none -> sent { guard SENDS; sync box!{Ask, none, true, 7}; }; }
        system async;""",
        SENDS=True,
    )
    assert model.initial == {"kind": "Tell", "owner": None, "busy": False, "box": (), "P": "none"}
    assert model.successors(model.initial)[0].state["box"] == (("Ask", None, True, 7),)


def test_a_profile_counts_each_command():
    assert spelunk.load(COUNTER).profile().commands[0]._replace(tried=4) == ("P: s -> s", 1, 4, 3, 3)


def test_a_trace_is_a_sequence_of_steps():
    verdict = spelunk.load("models/starvation.dve").check()
    trace = verdict.trace
    assert not verdict and list(trace) == [trace[index] for index in range(len(trace))] == trace[:]
    assert trace[-1].state == [trace.initial, *(step.state for step in trace)][trace.loop_from]
    with pytest.raises(IndexError):
        trace[len(trace)]


def test_a_coloured_step_has_its_binding():
    model = spelunk.load("models/swap-sort.pnml")
    steps = model.successors(model.initial)
    assert steps and all(step.transition in model.transitions and step.binding for step in steps)


def test_mistakes_are_exceptions_with_their_place(tmp_path):
    (tmp_path / "m.dve").write_text(COUNTER.replace("byte x;", "\n byte y;"))
    with pytest.raises(spelunk.ModelError, match="`x`") as caught:
        spelunk.load(tmp_path / "m.dve")
    assert (caught.value.path, caught.value.line) == (str(tmp_path / "m.dve"), 2)
    with pytest.raises(spelunk.FormulaError) as caught:
        spelunk.load(COUNTER).check(ltl="G (x < nothing)")
    assert caught.value.column == 8
    with pytest.raises(FileNotFoundError):
        spelunk.load("missing.dve")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda model: model.explore(timelimit=1), TypeError),
        (lambda model: model.explore(time_limit=-1), ValueError),
        (lambda model: model.explore(threads="two"), TypeError),
        (lambda model: model.check("happy"), ValueError),
        (lambda model: model.check("live", ltl="G true"), TypeError),
        (lambda model: model.check("sound"), spelunk.Error),
        (lambda model: model.graph(max_states=2), spelunk.Incomplete),
        (lambda model: model.successors(spelunk.load(COUNTER).initial), ValueError),
    ],
)
def test_misuse_is_refused(call, error):
    with pytest.raises(error):
        call(spelunk.load(COUNTER))


def test_an_unknown_verdict_is_neither_true_nor_false():
    verdict = spelunk.load(ENDLESS).check(ctl="AG EF x + y + z == 0", time_limit=0)
    assert verdict.holds is None and verdict.reason
    with pytest.raises(spelunk.Incomplete):
        bool(verdict)


def test_another_thread_runs_during_a_search_and_ctrl_c_keeps_the_counts():
    # A shell starts a job in the background with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    has_started = threading.Event()
    threading.Thread(target=lambda: has_started.wait() and _thread.interrupt_main(), daemon=True).start()
    model = spelunk.load(ENDLESS)
    found = model.explore(backend="interpret", progress=lambda progress: progress.states and has_started.set())
    assert found.stopped == "interrupt" and found.states > 0
    with pytest.raises(ZeroDivisionError):
        model.explore(backend="interpret", progress=lambda _: 1 / 0)


def test_abcd_runs_python_only_when_told_to():
    text = "from fractions import Fraction\nbuffer b : Fraction = Fraction(8)\n[b-(x), b+(x / 2) if x > 0.25] * [False]"
    with pytest.raises(spelunk.ModelError, match="run_python") as caught:
        spelunk.load(text)
    assert caught.value.line == 1
    assert spelunk.load(text, run_python=True).check().trace[-1].state["b"] == {0.25: 1}


def test_it_needs_neither_rustc_nor_other_packages(tmp_path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["snakes", "pandas", "networkx", "pm4py", "typing_extensions"]))
import spelunk
model = spelunk.load({ENDLESS!r})
for _ in range(2):
    assert model.explore(time_limit=1.5).json["backend"] == "interpret"
text = "buffer b : object = dot, 1\\n[b>>(v), b+(str(len(v + v)).zfill(2))]"
print(spelunk.load(text, run_python=True).states()[1]["b"])
"""
    environment = {"PATH": str(tmp_path), "SPELUNK_CACHE": str(tmp_path / "cache")}
    run = subprocess.run([sys.executable, "-Walways", "-c", script], env=environment, capture_output=True, text=True)
    assert run.stdout == "Counter({'04': 1})\n" and run.stderr.count("ModelWarning") == 1, run.stderr


def test_the_wheel_has_the_program():
    program = shutil.which("spelunk", path=Path(sys.executable).parent)
    assert "20" in subprocess.run([program, "explore", "models/peterson.dve"], capture_output=True, text=True).stdout


def test_constants_of_abcd_are_values_and_limits_may_be_floats():
    model = spelunk.load("const S = 0\nbuffer b : object = [S]\n[b-(x) if x is True or x == '12']", S=True)
    assert model.explore(max_states=1e3, time_limit=float("inf")).states == 2
    assert spelunk.load("const S = 0\nbuffer b : str = [S]\n[b-(x)]", S="12").initial["b"] == {"12": 1}


def test_abcd_takes_a_string_whatever_its_file_is_called(tmp_path):
    path = tmp_path / "model.txt"
    path.write_text("const S = 0\nbuffer b : str = [S]\n[b-(x)]")
    assert spelunk.load(path, S="12").initial["b"] == {"12": 1}


def test_a_bare_check_fails_if_any_property_of_the_model_does():
    process = "process P { state s; init s; trans s -> s { effect x = 1 - x; }; }"
    text = f"byte x; {process} invariant low: x < N; system async;"
    broken, right = (spelunk.load(f"const byte N = {n}; {text}").check() for n in (1, 2))
    assert (bool(broken), broken.name, len(broken.trace)) == (False, "low", 1)
    assert right and [other.holds for other in right.others] == [True]
