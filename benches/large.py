#!/usr/bin/env python3
"""Measures what several processes gain and what checkpoints cost, and tries how a run takes being killed.

    benches/large.py target/release/spelunk processes MODEL...     two processes of one thread against one
    benches/large.py target/release/spelunk checkpoints MODEL      a search with checkpoints against one without
    benches/large.py target/release/spelunk kills MODEL            SIGKILL at fifty random moments
    benches/large.py target/release/spelunk kills MODEL --ranks 3  the same for one rank of three, on loopback

Times need an idle machine. The exit status is 1 if a count differs.
"""

import argparse
import json
import os
import random
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

Report = dict[str, Any]
COUNTS = ("states", "transitions", "deadlocks", "depth", "max_token_in_place", "max_token_per_marking", "complete")


def command(options: argparse.Namespace, model: str, *flags: str) -> list[str]:
    return [options.spelunk, "explore", model, "--json", "--backend=native", *flags, *shlex.split(options.flags)]


def explore(options: argparse.Namespace, model: str, *flags: str) -> Report:
    """The report, with the time of the whole process as `wall`."""
    started = time.monotonic()
    run = subprocess.run(command(options, model, *flags), stdout=subprocess.PIPE, text=True)
    if run.returncode not in (0, 3):
        sys.exit(f"`{shlex.join(run.args)}` ended with {run.returncode}")
    return {**json.loads(run.stdout), "wall": time.monotonic() - started}


def best(options: argparse.Namespace, model: str, *flags: str) -> Report:
    return min((explore(options, model, *flags) for _ in range(options.repeats)), key=lambda report: report["wall"])


def fill_cache(options: argparse.Namespace, model: str) -> None:
    explore(options, model, "--max-states=1")


def compare(model: str, expected: Report, found: Report) -> None:
    if any(expected[name] != found[name] for name in COUNTS):
        sys.exit(f"{model}: {[found[name] for name in COUNTS]} instead of {[expected[name] for name in COUNTS]}")


def processes(options: argparse.Namespace) -> None:
    rows = []
    print(f"{'':26} one, s  two, s  speed-up  of the search  largest store  bytes/edge  bytes/state  M states/s")
    for model in options.models:
        fill_cache(options, model)
        one, two = (best(options, model, "--threads=1", f"--processes={count}") for count in (1, 2))
        compare(model, one, two)
        sent = sum(rank["sent_bytes"] for rank in two["ranks"])
        row = (
            one["wall"] / two["wall"],
            one["seconds"]["search"] / two["seconds"]["search"],
            max(rank["store_bytes"] for rank in two["ranks"]) / one["store_bytes"],
            sent / two["transitions"],
            sent / two["states"],
            two["states"] / two["seconds"]["search"] / 1e6,
        )
        rows.append(row)
        figures = f"{row[0]:9.2f} {row[1]:14.2f} {row[2]:14.0%} {row[3]:11.2f} {row[4]:12.1f} {row[5]:11.1f}"
        print(f"{Path(model).stem:26} {one['wall']:6.2f} {two['wall']:7.2f} {figures}", flush=True)
    whole, search, store, per_edge, per_state, rate = zip(*rows, strict=True)
    print(f"speed-up {geometric_mean(whole):.2f}, and {geometric_mean(search):.2f} of the search, as geometric means")
    print(f"a process has at most {max(store):.0%} of the store")
    print(
        f"medians: {median(per_edge):.2f} bytes an edge, {median(per_state):.1f} a state, {median(rate):.1f} M states/s"
    )


def checkpoints(options: argparse.Namespace) -> None:
    for model in options.models:
        fill_cache(options, model)
        plain, saved, size = [], [], 0
        for _ in range(options.repeats):
            plain.append(explore(options, model))
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                interval = f"--checkpoint-interval={plain[0]['wall'] * 1000 / 3.5:.0f}ms"
                saved.append(explore(options, model, f"--checkpoint={folder}", interval))
                size = sum(file.stat().st_size for file in Path(folder).iterdir())
            compare(model, plain[-1], saved[-1])
            print(
                f"{plain[-1]['wall']:.1f} s without, "
                f"{saved[-1]['wall']:.1f} s with {saved[-1]['checkpoints']} checkpoints"
            )
        cost = min(it["wall"] for it in saved) / min(it["wall"] for it in plain) - 1
        print(
            f"{Path(model).stem}: they cost {cost:.1%}, and {size / plain[0]['states']:.1f} bytes a state on the disk"
        )


def saved_states(folder: Path) -> int | None:
    manifest = folder / "manifest"
    return json.loads(manifest.read_text().split("\n", 1)[1])["states"] if manifest.exists() else None


def start_ranks(options: argparse.Namespace, model: str, folder: Path, *flags: str) -> list[subprocess.Popen[bytes]]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(options.ranks)]
    (folder / "hosts").write_text("".join(f"127.0.0.1:{it.getsockname()[1]}\n" for it in listeners))
    for listener in listeners:
        listener.close()
    places = [[f"--hosts={folder / 'hosts'}", f"--rank={rank}", "--peer-timeout=2s"] for rank in range(options.ranks)]
    environment = os.environ | {"SPELUNK_SECRET": os.urandom(16).hex()}
    lines = [command(options, model, *flags, *place) for place in (places if options.ranks > 1 else [[]])]
    return [subprocess.Popen(it, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for it in lines]


def kill_once(options: argparse.Namespace, model: str, folder: Path, flags: list[str], patience: float) -> None:
    """Two runs in three are left to save once. The interval is so short that a run is mostly saving after that."""
    before = saved_states(folder)
    ranks = start_ranks(options, model, folder, *flags, "--checkpoint-interval=1ms")
    waits = random.random() < 2 / 3
    while waits and saved_states(folder) == before and ranks[0].poll() is None:
        time.sleep(0.001)
    time.sleep(random.uniform(0, patience))
    random.choice(ranks).kill()
    outputs = [rank.communicate()[0] for rank in ranks]
    if any(rank.returncode not in (-9, 3) for rank in ranks):
        sys.exit(f"the ranks ended with {[rank.returncode for rank in ranks]}; 0 means that the model is too small")
    if outputs[0] and json.loads(outputs[0])["resumed_from"] not in (before, None):
        sys.exit(f"a run went on from {json.loads(outputs[0])['resumed_from']} states instead of {before}")
    if (saved_states(folder) or 0) < (before or 0):
        sys.exit(f"the checkpoint went back from {before} states to {saved_states(folder)}")


def kills(options: argparse.Namespace) -> None:
    for model in options.models:
        expected = explore(options, model)
        with tempfile.TemporaryDirectory(dir=options.folder) as name:
            folder, flags, counts = Path(name), [f"--checkpoint={name}", f"--resume={name}"], []
            for _ in range(50):
                kill_once(options, model, folder, flags, expected["seconds"]["search"] / 50)
                counts.append(saved_states(folder))
            last = explore(options, model, *flags)
        compare(model, expected, last)
        if last["resumed_from"] != counts[-1]:
            sys.exit(f"the last run went on from {last['resumed_from']} states instead of {counts[-1]}")
        print(f"{Path(model).stem}: {last['states']} states, after kills at checkpoints of {counts}")


def main() -> None:
    modes = {mode.__name__: mode for mode in (processes, checkpoints, kills)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spelunk")
    parser.add_argument("mode", choices=modes)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--with", dest="flags", default="", metavar="FLAGS", help="added to every command")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the best of so many runs counts")
    parser.add_argument("--ranks", type=int, default=1, metavar="N", help="for `kills`")
    parser.add_argument("--folder", metavar="DIR", help="where checkpoints go [default: the temporary folder]")
    options = parser.parse_args()
    modes[options.mode](options)


if __name__ == "__main__":
    main()
