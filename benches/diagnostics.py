#!/usr/bin/env python3
"""Measures the processor time of `spelunk lsp` from a keystroke to its diagnostics, on Linux.

benches/diagnostics.py target/release/spelunk MODEL.dve
"""

import json
import statistics
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

KEYSTROKES = 50


class Server:
    def __init__(self, spelunk: str) -> None:
        self.process = subprocess.Popen([spelunk, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, method: str, params: dict[str, Any], **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def milliseconds(self) -> float:
        """What all its threads have used so far."""
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e6


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    server, model = Server(sys.argv[1]), Path(sys.argv[2]).resolve()
    document, text = {"uri": model.as_uri()}, model.read_text()
    server.send("initialize", {"capabilities": {}}, id=1)
    server.receive()
    server.send("initialized", {})
    server.send("textDocument/didOpen", {"textDocument": {**document, "text": text}})
    server.receive()
    times = [server.milliseconds()]
    for blanks in range(1, KEYSTROKES + 1):
        changes = [{"text": text + " " * blanks}]
        server.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        server.receive()
        times.append(server.milliseconds())
    server.process.kill()
    costs = [after - before for before, after in pairwise(times)]
    print(f"start and first reading: {times[0]:.0f} ms")
    print(f"a keystroke: {min(costs):.0f} to {max(costs):.0f} ms, median {statistics.median(costs):.0f}")


if __name__ == "__main__":
    main()
