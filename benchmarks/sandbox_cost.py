"""What a sandbox costs: python benchmarks/sandbox_cost.py [bwrap|docker]"""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend

WORKSPACES = {
    "1 GB in one file": "head -c 1000000000 /dev/zero >big",
    "100,000 files": "for d in {1..100}; do mkdir $d; (cd $d; touch {1..999}); done",
}


def report(label, action, repeats=1):
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - began)
    print(f"{label:40}{statistics.median(seconds) * 1000:10.1f} ms")


def measure_snapshot(backend, label, command, archive):
    with closing(backend.start(SandboxSpec("benchmark"))) as sandbox:
        assert sandbox.run(command).exit_code == 0
        report(f"snapshot, {label}", lambda: sandbox.finish(archive))
    spec = SandboxSpec("benchmark", archive, {"answer": b""})
    report(f"restore, {label}", lambda: backend.start(spec).close())


def main(name="bwrap"):
    backend = choose_backend(name)

    def whole_life():
        with closing(backend.start(SandboxSpec("benchmark"))) as sandbox:
            sandbox.run("true")

    def trial(archive):
        with closing(backend.start(SandboxSpec("benchmark"))) as sandbox:
            for _ in range(6):
                sandbox.run("echo done >>notes")
            sandbox.finish(archive)

    report("start, one command, stop", whole_life, 15)
    with closing(backend.start(SandboxSpec("benchmark"))) as sandbox:
        report("one command", lambda: sandbox.run("true"), 50)
    with tempfile.TemporaryDirectory() as folder:
        report("start, six commands, snapshot, stop", lambda: trial(Path(folder, "trial.tar")), 15)
        for label, command in WORKSPACES.items():
            measure_snapshot(backend, label, command, Path(folder, "snapshot.tar"))


if __name__ == "__main__":
    main(*sys.argv[1:])
