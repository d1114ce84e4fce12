"""From the value of `--claw-agent` to the agents that work on a task."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_claw.errors import InputError, suggest
from pytest_claw.task.code import blaming, scripted_agents
from pytest_claw.task.definition import Task

if TYPE_CHECKING:
    from pytest_claw.agents.env import Agent
    from pytest_claw.models.client import ModelClient
    from pytest_claw.sandbox.protocol import Backend

    Check = Callable[[Backend, Task, ModelClient | None, tuple[Path, ...]], None]

FIXTURE = "agent"
"""The name of the fixture that supplies an agent, and that agent's name in results."""


@dataclass(frozen=True)
class LoadedAgent:
    run: "Agent | None"
    """None for the agent that the fixture supplies to each trial."""
    calls_model: bool = False
    """Through our client, so that the model's key, price and vision matter."""
    runs_alone: bool = False
    """The user's Python code is not assumed to be thread-safe."""
    skip_reason: str | None = None
    check: "Check | None" = None
    """Raises InputError, before any model call, if the agent cannot work on a task."""


def is_scripted(name: str) -> bool:
    """Scripted agents never use the model, and their results are never labelled with it."""
    return name in ("solution", "idle") or name.startswith("solution:")


def agent_names(name: str, task: Task) -> list[str]:
    """`solution:PATTERN` stands for each matching function in the task's solution.py."""
    if not name.startswith("solution:"):
        return [name]
    pattern = name.removeprefix("solution:")
    matches = [script for script in scripted_agents(task.folder) if fnmatchcase(script, pattern)]
    return ["solution" if script == "solve" else f"solution:{script}" for script in matches]


def load_agent(name: str, task: Task) -> LoadedAgent:
    if name == "builtin":
        from pytest_claw.agents.builtin import builtin_agent

        return LoadedAgent(builtin_agent, calls_model=True)
    if name == "idle":
        return LoadedAgent(lambda env: "Done.")
    if name == FIXTURE:
        return LoadedAgent(None, runs_alone=True)
    if is_scripted(name):
        script = scripted_agents(task.folder).get(name.partition(":")[2] or "solve")
        lacking = "the task has no `solve` in solution.py; name a model with --claw-model"
        return LoadedAgent(script, skip_reason=None if script else lacking)
    if ":" in name:
        return LoadedAgent(_import_callable(name), runs_alone=True)
    hint = suggest(name, ["builtin", "solution", "idle"])
    raise InputError(f"--claw-agent: no agent {name!r}. {hint} Name your own as module:callable.")


def _import_callable(name: str) -> "Agent":
    module_name, _, attribute = name.rpartition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        with blaming(Path.cwd() / (module_name.replace(".", "/") + ".py")):
            module = importlib.import_module(module_name)
    except InputError as error:
        raise InputError(f"--claw-agent={name}: {error}") from None
    agent: Agent | None = getattr(module, attribute, None)
    if not callable(agent):
        hint = suggest(attribute, [key for key, value in vars(module).items() if callable(value)])
        raise InputError(f"--claw-agent: {module_name} has no callable {attribute!r}. {hint}")
    return agent
