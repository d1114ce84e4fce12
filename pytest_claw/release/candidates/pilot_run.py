"""Runs in the confinement: a pilot run with the given pytest options, printed as JSON."""

import json
import subprocess
import sys
from pathlib import Path

from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.locations import PACKAGE
from pytest_claw.runs.folder import RunFolder

SOCKET = "/.claw/models"
PORT = 8000
"""On the sandbox's own loopback."""
_RUN = Path("run")
_FORWARDER = PACKAGE / "agents/commandline/inside/forwarder.py"


def main() -> None:
    forwarder = [sys.executable, "-IS", str(_FORWARDER), SOCKET, str(PORT)]
    subprocess.run(forwarder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    command = pytest_command(["tasks", "-q", "--tb=no", f"--claw-out={_RUN}", *sys.argv[1:]])
    subprocess.run(command, env=pytest_environment({}), stdout=sys.stderr, check=False)
    run = RunFolder(_RUN)
    trials = [
        {
            "model": result.model,
            "trial": result.trial,
            "status": result.status,
            "score": result.score,
            "reason": result.reason,
            "missed": [item.name for item in result.items if item.score != 1],
            "raised": [item.name for item in result.items if item.status == "raised"],
        }
        for result in run.results(run.manifest())
    ]
    print(json.dumps({"trials": trials}))


if __name__ == "__main__":
    main()
