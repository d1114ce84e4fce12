"""Runs a checkout's own harness, or ours, on a copy of some of its tasks.

CLAW_EVAL and CLAW_EVAL_LIVE name the checkouts. CLAW_EVAL_PYTHON names an interpreter that has
their requirements, if this one lacks them.
"""

import json
import os
import re
import shutil
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from pytest_claw.formats import read_task
from pytest_claw.published.loading import load_published
from pytest_claw.published.suites import checkout_of

VARIABLES = {"claw-eval": "CLAW_EVAL", "live": "CLAW_EVAL_LIVE"}
IN_FLIGHT = 8
_FIRST_PORT, _PORTS = 9100, 50 * IN_FLIGHT


def root_of(suite):
    return Path(os.environ.get(VARIABLES[suite]) or sys.exit(f"Set {VARIABLES[suite]}."))


def offline_tasks(root, web="off"):
    tasks = [read_task(file.parent) for file in sorted(root.glob("tasks/*/task.yaml"))]
    return [task for task in tasks if not load_published(task, web).skip_reason]


class Copy:
    """A checkout whose servers bind loopback only, and whose `chosen/` has the tasks to run."""

    def __init__(self, root, names, folder):
        self.root = folder
        large = shutil.ignore_patterns(".git", ".venv", "traces*")
        shutil.copytree(root, folder, ignore=large, copy_function=shutil.copyfile)
        self.suite = checkout_of(folder / "tasks").suite
        for server in folder.glob("mock_services/*/server.py"):
            server.write_bytes(server.read_bytes().replace(b"0.0.0.0", b"127.0.0.1"))
        for name in names:
            shutil.copytree(folder / "tasks" / name, folder / "chosen" / name)
            file = folder / "chosen" / name / "task.yaml"
            # On a busy machine the servers can take longer to start than the tasks allow.
            file.write_bytes(re.sub(rb"(ready_timeout:) \d+", rb"\1 120", file.read_bytes()))

    def leave_out(self, names):
        for name in names:
            shutil.rmtree(self.root / "chosen" / name)

    def theirs(self, models, agent, trials, in_flight=IN_FLIGHT):
        """The command, and what Popen needs besides. It has no sandbox, and no script uses one."""
        server = {"api_key": "none", "base_url": models.url}
        settings = {
            "model": server | {"model_id": agent, "input_modalities": ["text", "image"]},
            "judge": server | {"model_id": "judge"},
            "user_agent_model": server | {"model_id": "user"},
        }
        (self.root / "scripted.yaml").write_text(yaml.safe_dump(settings))
        shutil.rmtree(self.root / "traces", ignore_errors=True)
        command = [
            *(os.environ.get("CLAW_EVAL_PYTHON", sys.executable), "-m"),
            *(f"{self.suite.package}.cli", "batch", "--tasks-dir=chosen", "--config=scripted.yaml"),
            *(f"--parallel={in_flight}", f"--trials={trials}", "--trace-dir=traces"),
            f"--port-base-offset={_own_ports()[0] - _FIRST_PORT}",
            "--sandbox-tools",
        ]
        return command, {"cwd": self.root, "env": _environment(PYTHONPATH=str(self.root / "src"))}

    def their_results(self):
        """Each task's `trials` and `error`, by its id. A harness that died may have saved none."""
        files = self.root.glob("traces/**/batch_results.json")
        return {task["task_id"]: task for file in files for task in json.loads(file.read_bytes())}

    def ours(self, models, agent, trials):
        shutil.rmtree(self.root / "run", ignore_errors=True)
        command = [
            *(sys.executable, "-m", "pytest", "chosen", *models.options(agent)),
            *(f"--claw-concurrency={IN_FLIGHT}", f"--claw-trials={trials}", "--claw-out=run"),
        ]
        return command, {"cwd": self.root, "env": _environment()}

    def our_results(self):
        return [json.loads(file.read_bytes()) for file in self.root.glob("run/**/result.json")]


@cache
def _own_ports():
    """The first of a range of free ports, and a socket that keeps other benchmarks off the range.

    The harness would adopt whatever already listens, and it leaves the last port unused.
    """
    for first in range(21_100, 32_000, _PORTS):
        with suppress(OSError):
            for port in range(first, first + _PORTS - 1):
                socket.create_server(("127.0.0.1", port)).close()
            return first, socket.create_server(("127.0.0.1", first + _PORTS - 1))
    sys.exit(f"There are no {_PORTS} free ports in a row.")


def _environment(**added):
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    return kept | {"PYTHONHASHSEED": "0"} | added  # A published service lists a set.
