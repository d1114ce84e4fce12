"""From the value of `--claw-agent` to the agents that work on a task."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pytest_claw.agents import mutants
from pytest_claw.agents.commandline import CONFIGS
from pytest_claw.errors import InputError, suggest
from pytest_claw.task.code import scripted_agents
from pytest_claw.task.definition import Task
from pytest_claw.user_code import import_by_name, locating_errors

if TYPE_CHECKING:
    from pytest_claw.agents.python import AgentFunction
    from pytest_claw.models.client import ModelClient
    from pytest_claw.sandbox.protocol import Backend
    from pytest_claw.trial.runtime import Agent

    Check = Callable[[Backend, Task, ModelClient | None, tuple[Path, ...]], None]

FIXTURE = "agent"
"""The name of the fixture that supplies an agent, and that agent's name in results."""
PLAYER, PLAYER_VARIABLE = "play", "CLAW_PLAY_OUTPUT"
"""The agent of `claw play`, which exists only where that command has set the variable."""
ENTRY_POINT_GROUP = "pytest_claw.agents"
CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class LoadedAgent:
    run: "Agent | None"
    """None for the agent that the fixture supplies to each trial."""
    calls_model: bool = False
    """Through our client or its proxy, so that the model's key, price and vision matter."""
    runs_alone: bool = False
    """The user's Python code is not assumed to be thread-safe."""
    skip_reason: str | None = None
    check: "Check | None" = None
    """Raises InputError, before any model call, if the agent cannot work on a task."""
    source: Path | None = None
    """The file that defines it, which must not change between a run and its resume."""


def is_scripted(name: str) -> bool:
    """Scripted agents never use the model, and their results are never labelled with it."""
    return name in ("solution", "idle") or name.startswith("solution:") or mutants.is_one(name)


def agent_names(name: str, task: Task) -> list[str]:
    """`solution:PATTERN` stands for each matching function in the task's solution.py."""
    if mutants.is_one(name):
        return mutants.names(task.name)
    if not name.startswith("solution:"):
        return [name]
    pattern = name.removeprefix("solution:")
    if pattern.isidentifier() and pattern != "solve":
        return [name]
    scripts = task.once(scripted_agents, task.folder)
    matches = [script for script in scripts if fnmatchcase(script, pattern)]
    return ["solution" if script == "solve" else f"solution:{script}" for script in matches]


def load_agent(name: str, task: Task) -> LoadedAgent:
    if name == "builtin":
        from pytest_claw.agents.builtin import builtin_agent

        return LoadedAgent(builtin_agent, calls_model=True)
    if name == "idle":
        return LoadedAgent(from_function(lambda env: "Done."))
    if name == FIXTURE:
        return _python_agent(None)
    if name == PLAYER and PLAYER_VARIABLE in os.environ:
        return _python_agent(_import_callable("pytest_claw.cli.player:play"))
    if mutants.is_one(name):
        return LoadedAgent(from_function(mutants.load(task.name, name)))
    if is_scripted(name):
        wanted = name.partition(":")[2]
        script = task.once(scripted_agents, task.folder).get(wanted or "solve")
        lacking = (
            f"solution.py has no `{wanted}` among its wrong_* and unsafe_* functions"
            if wanted
            else "the task has no `solve` in solution.py; name a model with --claw-model"
        )
        if script is None:
            return LoadedAgent(None, skip_reason=lacking)
        takes_case = task.case and "case" in inspect.signature(script).parameters
        function = partial(script, case=task.case) if takes_case else script
        return LoadedAgent(from_function(function, retries_faults=True), source=file_of(script))
    if name.lower().endswith(CONFIG_SUFFIXES):
        return _command_line(Path(name).expanduser())
    if ":" in name:
        return _python_agent(_import_callable(name))
    return _bundled_or_installed(name)


def from_function(function: "AgentFunction", *, retries_faults: bool = False) -> "Agent":
    from pytest_claw.agents.python import PythonAgent

    return PythonAgent(function, retries_faults)


def from_fixture(value: Any) -> "Agent":
    if not callable(value):
        raise InputError(
            f"The fixture `{FIXTURE}` supplies the agent under test, but its value, of type "
            f"{type(value).__name__}, cannot be called. Return a function of `env`. If the "
            "fixture is for other tests, rename it, or name the agent, as in --claw-agent=builtin."
        )
    _require_agent_signature(value, f"What the fixture `{FIXTURE}` returns")
    return from_function(value)


def _python_agent(function: "AgentFunction | None") -> LoadedAgent:
    agent = None if function is None else from_function(function)
    return LoadedAgent(agent, calls_model=True, runs_alone=True, source=file_of(function))


def file_of(code: object) -> Path | None:
    file = getattr(inspect.getmodule(code), "__file__", None) if code else None
    return Path(file) if file and os.path.isfile(file) else None  # noqa: PTH113


def _command_line(config: Path) -> LoadedAgent:
    from pytest_claw.agents.commandline.agent import from_file

    agent = from_file(config)
    return LoadedAgent(
        agent, calls_model=bool(agent.config.protocols), check=agent.check, source=config
    )


def _bundled_or_installed(name: str) -> LoadedAgent:
    """A command-line agent of ours, or an agent that another package has registered."""
    bundled = {path.stem: path for path in CONFIGS.glob("*.yaml")}
    if name in bundled:
        return _command_line(bundled[name])
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        hint = suggest(name, ["builtin", "solution", "idle", *bundled, *installed.names])
        own = "Name your own as module:callable or FILE.yaml."
        raise InputError(f"--claw-agent: no agent {name!r}. {hint} {own}")
    with locating_errors(Path(installed[name].value)):
        found = installed[name].load()
    if isinstance(found, Path):
        return _command_line(found)
    if not callable(found):
        raise InputError(
            f"The entry point {name!r} is neither a callable nor a config file's Path."
        )
    return _python_agent(found)


def _import_callable(name: str) -> "AgentFunction":
    written, _, attribute = name.rpartition(":")
    is_file = written.endswith(".py")
    folder = Path(written).expanduser().absolute().parent if is_file else Path.cwd()
    module_name = Path(written).stem if is_file else written
    if is_file and not (folder / f"{module_name}.py").is_file():
        raise InputError(f"--claw-agent={name}: there is no file {written}.")
    try:
        module = import_by_name(module_name, folder)
    except InputError as error:
        raise InputError(f"--claw-agent={name}: {error}") from None
    agent: Any = module
    for part in attribute.split("."):
        agent = getattr(agent, part, None)
    if not callable(agent):
        hint = suggest(attribute, [key for key, value in vars(module).items() if callable(value)])
        raise InputError(f"--claw-agent: {module_name} has no callable {attribute!r}. {hint}")
    _require_agent_signature(agent, f"--claw-agent={name}")
    return cast("AgentFunction", agent)


def _require_agent_signature(agent: Callable[..., Any], name: str) -> None:
    """Refuses a function that cannot be an agent, whose crashes would otherwise be scored."""
    if inspect.isgeneratorfunction(agent) or inspect.isasyncgenfunction(agent):
        raise InputError(f"{name} must return its answer, and not `yield`.")
    try:
        inspect.signature(agent).bind(None)
    except TypeError:
        raise InputError(f"{name} must take one argument, `env`.") from None
    except ValueError:
        pass  # Compiled code may have no signature.
