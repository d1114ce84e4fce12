"""A task with all that its trials need, checked before any model call is paid for."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from importlib.abc import Loader
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.files import read_data
from pytest_claw.gateway.finder import code_of, hash_in_0_2, services_of
from pytest_claw.gateway.gateway import RunningService
from pytest_claw.gateway.real import RealService
from pytest_claw.gateway.service import Service
from pytest_claw.gateway.world_scripts import WORLD_FILE, Script, scripts_of
from pytest_claw.grading.item_source import refuse_unused_checks
from pytest_claw.grading.rubric import RubricItem, rubric_of
from pytest_claw.task.code import VALUES, generated_files
from pytest_claw.task.contents import Files, files_for_sandbox, fingerprint
from pytest_claw.task.definition import DEFAULT_TODAY, Task
from pytest_claw.task.texts import with_texts
from pytest_claw.tools.base import SystemTool
from pytest_claw.tools.registry import WORKSPACE_TOOLS
from pytest_claw.trial.own_modules import modules_hash, outside_modules_hash
from pytest_claw.trial.wording import Wording
from pytest_claw.user_code import helpers_of, import_file


@dataclass(frozen=True)
class LoadedTask:
    """Every task format is turned into this, so that there is one trial path."""

    task: Task
    workspace: Files
    hidden: Files
    system_tools: Sequence[SystemTool]
    service_tools: Sequence[str]
    start_services: Callable[[], list[RunningService]]
    grader: ModuleType
    """Holds the rubric's own fixtures."""
    rubric: Sequence[RubricItem]
    inputs_hash: str
    grader_hash: str
    services_hash: str
    initial_states: Callable[[], Mapping[str, Any]] = dict
    world: Mapping[str, Script] = field(default_factory=dict)
    wording: Wording = field(default_factory=Wording)
    inherited_graders: Sequence[Path] = ()
    """The other files that hold the grader's rules. The run keeps them with `grader.py`."""
    caveat: str = ""
    """How this run of the task departs from its definition, for reports: "without web tools"."""
    grader_modules_hash: str = ""
    services_hash_in_0_2: Callable[[], str] = str
    skip_reason: str | None = None
    online: bool = False
    """It has the network or the live web, so running its calls again does not rebuild it."""


@dataclass(frozen=True, slots=True)
class _Starter:
    task: Task
    services: Mapping[str, Service]
    packed_states: bytes
    """Every selected task is loaded at once, and parsed data takes far more room."""
    servers: Sequence[RealService]

    def states(self) -> Any:
        return json.loads(zlib.decompress(self.packed_states))

    def start(self) -> list[RunningService]:
        today, states = self.task.today or DEFAULT_TODAY, self.states()
        running: list[RunningService] = [
            service.start(states[name], today=today, options=self.task.services[name].options)
            for name, service in self.services.items()
        ]
        with ExitStack() as on_failure:
            for server in self.servers:
                running.append(server.start_instance())
                on_failure.callback(running[-1].close)
            on_failure.pop_all()
        return running


def load_task(task: Task, variant: int, assertion_loader: Loader | None) -> LoadedTask:
    folder = task.folder
    if not (folder / "grader.py").is_file():
        raise InputError(f"{folder}: there is no grader.py. Add one with a @rubric function.")
    generated = generated_files(folder, variant)
    task = with_texts(task, json.loads(generated.get(VALUES, "{}")))
    workspace = _workspace(task, generated)
    hidden = _hidden(folder, generated)
    found = services_of(task, generated)
    servers = [each for each in found if isinstance(each, RealService)]
    services = {each.name: each for each in found if each not in servers}
    data = {name: _data(task, name, generated) for name in services}
    states = {
        name: service.check(data[name], folder / path) if path else service.load(None)
        for name, service in services.items()
        for path in [task.services[name].data]
    }
    lacking = (service.missing(task.services[name].options) for name, service in services.items())
    grader = import_file(folder / "grader.py", assertion_loader)
    refuse_unused_checks(folder / "grader.py")
    grader_code = {f"../{p.name}": p for p in folder.glob("*.py") if p.name != "solution.py"}
    world, scripts = folder / WORLD_FILE, scripts_of(folder)
    # The scripts change what the agent meets, so a regrade cannot make up for an edit to them.
    world_code = {WORLD_FILE: world, **helpers_of(world)} if scripts else {}
    inputs = {**workspace, **{f"../{name}": path for name, path in world_code.items()}}
    starter = _Starter(task, services, zlib.compress(json.dumps(states).encode(), 1), servers)
    data |= {server.name: fingerprint(None, server.seed.files) for server in servers}
    return LoadedTask(
        task,
        workspace,
        hidden,
        WORKSPACE_TOOLS,
        _tool_names(task, found),
        starter.start,
        grader,
        rubric_of(grader),
        inputs_hash=fingerprint([agent_facing(task), data], inputs),
        grader_hash=fingerprint(None, {**hidden, **grader_code}),
        services_hash=fingerprint(
            list(map(_facts_of, servers)) or None, code_of(services.values())
        ),
        grader_modules_hash=outside_modules_hash(folder / "grader.py"),
        services_hash_in_0_2=str if servers else partial(hash_in_0_2, services.values()),
        initial_states=starter.states,
        world=scripts,
        skip_reason=next(filter(None, lacking), None),
        online=task.network or any(use.options.get("live") for use in task.services.values()),
    )


def agent_facing(task: Task) -> list[Any]:
    """The parts of a definition that can change what an agent does. Labels cannot."""
    options = {name: use.options for name, use in task.services.items()}
    user = task.user and asdict(task.user)
    setting: list[Any] = [str(task.today), task.attachments, task.image, task.network]
    then = [[turn.prompt, turn.new_session, str(turn.today)] for turn in task.then]
    # Only where they are used, so that the hashes in stored runs still match.
    setting += [then, task.history] if then or task.history else []
    return [task.prompt, asdict(task.limits), options, user, setting]


def _tool_names(task: Task, services: Sequence[Service]) -> list[str]:
    owners: dict[str, str] = {}
    for service in services:
        for tool in service.tools:
            if tool.name in owners:
                both = f"The services {owners[tool.name]!r} and {service.name!r} both have"
                raise InputError(f"{task.file}: {both} a tool {tool.name!r}. Rename one.")
            owners[tool.name] = service.name
    return list(owners)


def _facts_of(server: RealService) -> list[Any]:
    """What can be known of a real server's behaviour, which a resume needs unchanged."""
    code = [_code_hash(file, file.stat().st_mtime_ns) for file in server.code]
    return [[tool.schema for tool in server.tools], code]


@cache
def _code_hash(file: Path, modified: int) -> str:
    return modules_hash(file) if file.suffix == ".py" else fingerprint(None, {file.name: file})


def _under(prefix: str, generated: Mapping[str, bytes]) -> dict[str, bytes]:
    return {n.removeprefix(prefix): made for n, made in generated.items() if n.startswith(prefix)}


def _workspace(task: Task, generated: Mapping[str, bytes]) -> Files:
    folder = task.folder / "workspace"
    for secret in ("hidden", "data"):
        shown, kept = folder.resolve(), (task.folder / secret).resolve()
        if shown.is_relative_to(kept) or kept.is_relative_to(shown):
            raise InputError(f"{folder} would show {secret}/ to the agent. Make it a real folder.")
    files = files_for_sandbox(folder) | _under("workspace/", generated)
    for name in task.attachments:
        source = files.get(name)
        if source is None or (
            isinstance(source, Path) and (source.is_symlink() or source.is_dir())
        ):
            hint = suggest(name, list(files)[:100])
            raise InputError(f"{task.file}: `attachments`: workspace/ has no file {name!r}. {hint}")
    return files


def _hidden(folder: Path, generated: Mapping[str, bytes]) -> Files:
    paths = files_for_sandbox(folder / "hidden")
    files: Files = {name: path.resolve() for name, path in paths.items() if path.is_file()}
    return {**files, **_under("hidden/", generated)}


def _data(task: Task, service: str, generated: Mapping[str, bytes]) -> Any:
    written = task.services[service].data
    where = f"{task.file}: `services.{service}`"
    if written is None:
        # The service would start empty, and every agent would fail the task.
        for name in (f"data/{service}{suffix}" for suffix in (".json", ".yaml", ".yml")):
            if name in generated or (task.folder / name).is_file():
                raise InputError(f"{where} names no file, so {name} is not used. Name it there.")
        return None
    path = PurePosixPath(written.replace("\\", "/"))
    if (task.folder / path).resolve().is_relative_to((task.folder / "workspace").resolve()):
        raise InputError(f"{where}: the agent can read workspace/. Move the file to data/.")
    if str(path) in generated:
        return json.loads(generated[str(path)])
    if not (task.folder / path).is_file():
        present = [f"data/{file.name}" for file in task.folder.glob("data/*")]
        raise InputError(f"{where}: there is no file {written}. {suggest(written, present)}")
    return read_data(task.folder / path)
