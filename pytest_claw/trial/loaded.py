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
from pytest_claw.gateway.real.service import RealService
from pytest_claw.gateway.service import Service
from pytest_claw.gateway.world_scripts import WORLD_FILE, Script, load_scripts
from pytest_claw.grading.item_source import refuse_unused_checks
from pytest_claw.grading.rubric import RubricItem, rubric_of
from pytest_claw.task.cases import CaseFile, with_case
from pytest_claw.task.code import VALUES
from pytest_claw.task.contents import Files, digests_of, fingerprint
from pytest_claw.task.definition import DEFAULT_TODAY, Task
from pytest_claw.task.placeholders import Filler
from pytest_claw.task.texts import with_texts
from pytest_claw.tools.base import SystemTool
from pytest_claw.tools.registry import system_tools
from pytest_claw.trial.own_modules import modules_hash, outside_modules_hash
from pytest_claw.trial.task_files import files_of
from pytest_claw.trial.wording import Wording
from pytest_claw.user_code import helpers_of, import_file, modules_used_by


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
    world: Callable[[], Mapping[str, Script]] | None = None
    wording: Wording = field(default_factory=Wording)
    inherited_graders: Sequence[Path] = ()
    """The other files that hold the grader's rules. The run keeps them with `grader.py`."""
    caveat: str = ""
    """How this run of the task departs from its definition, for reports: "without web tools"."""
    grader_modules_hash: str = ""
    workspace_hash: str = ""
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


@dataclass(frozen=True)
class _Code:
    """A folder's Python files, with their sources under the names that they have in hashes."""

    grader: ModuleType
    rubric: Sequence[RubricItem]
    grader_files: Files
    modules_hash: str
    scripts: Callable[[], Mapping[str, Script]] | None
    world_files: Files
    world_reads_case: bool


def load_task(task: Task, variant: int, assertion_loader: Loader | None) -> LoadedTask:
    folder = task.folder
    if not (folder / "grader.py").is_file():
        raise InputError(f"{folder}: there is no grader.py. Add one with a @rubric function.")
    files = files_of(task, variant)
    task = with_texts(task, json.loads(files.generated.get(VALUES, "{}")))
    workspace, hidden = files.workspace.files(task.case), files.hidden.files(task.case)
    found = services_of(task, files.generated)
    servers = [each for each in found if isinstance(each, RealService)]
    services = {each.name: each for each in found if each not in servers}
    data = {name: _data(task, service, files.generated) for name, service in services.items()}
    states = {
        name: service.check(data[name], with_case(folder / path, task.case))
        if path
        else service.load(None)
        for name, service in services.items()
        for path in [task.services[name].data]
    }
    lacking = (service.missing(task.services[name].options) for name, service in services.items())
    code = task.once(_load_code, folder, assertion_loader, task.case.file if task.case else None)
    row = task.case.content if task.case else None
    # The scripts change what the agent meets, so a regrade cannot make up for an edit to them.
    scripted = [row] if row and code.world_reads_case else []
    starter = _Starter(task, services, zlib.compress(json.dumps(states).encode(), 1), servers)
    data |= {server.name: fingerprint(None, server.seed.files) for server in servers}
    inputs = [agent_facing(task), data, *scripted], {**workspace, **code.world_files}
    server_facts = list(map(_facts_of, servers)) or None
    return LoadedTask(
        task,
        workspace,
        hidden,
        _system_tools(task),
        _tool_names(task, found),
        starter.start,
        code.grader,
        code.rubric,
        inputs_hash=files.workspace.fingerprint(*inputs),
        grader_hash=files.hidden.fingerprint(row, {**hidden, **code.grader_files}),
        services_hash=fingerprint(server_facts, *task.once(_hashed_code, *services.values())),
        grader_modules_hash=code.modules_hash,
        workspace_hash=files.workspace.fingerprint(None, workspace) if task.case else "",
        services_hash_in_0_2=str if servers else partial(hash_in_0_2, services.values()),
        initial_states=starter.states,
        world=code.scripts,
        skip_reason=next(filter(None, lacking), None),
        online=task.network or any(use.options.get("live") for use in task.services.values()),
    )


def _load_code(folder: Path, assertion_loader: Loader | None, cases: CaseFile | None) -> _Code:
    grader = import_file(folder / "grader.py", assertion_loader)
    for module in (grader, *modules_used_by(grader)):
        refuse_unused_checks(Path(str(module.__file__)))
    own = list(folder.glob("*.py"))
    if cases:
        for path in own:
            cases.refuse_unknown_columns(path)
    world, scripts = folder / WORLD_FILE, load_scripts(folder)
    world_code = {WORLD_FILE: world, **helpers_of(world)} if scripts else {}
    return _Code(
        grader,
        rubric_of(grader),
        {f"../{path.name}": path for path in own if path.name != "solution.py"},
        outside_modules_hash(folder / "grader.py"),
        scripts,
        {f"../{name}": path.resolve() for name, path in world_code.items()},
        any(b"case" in path.read_bytes() for path in world_code.values()),
    )


def _hashed_code(*services: Service) -> tuple[Files, dict[str, str]]:
    files = code_of(services)
    return files, digests_of(files)


def agent_facing(task: Task) -> list[Any]:
    """The parts of a definition that can change what an agent does. Labels cannot."""
    options = {name: use.options for name, use in task.services.items()}
    user = task.user and asdict(task.user)
    setting: list[Any] = [str(task.today), task.attachments, task.image, task.network]
    then = [[turn.prompt, turn.new_session, str(turn.today)] for turn in task.then]
    # Only where they are used, so that the hashes in stored runs still match.
    setting += [then, task.history] if then or task.history else []
    if task.system_tools is not None or task.no_faults:
        setting += [task.system_tools, task.no_faults]
    return [task.prompt, asdict(task.limits), options, user, setting]


def _tool_names(task: Task, services: Sequence[Service]) -> list[str]:
    owners: dict[str, str] = {}
    for service in services:
        for tool in service.tools:
            if tool.name in owners:
                both = f"The services {owners[tool.name]!r} and {service.name!r} both have"
                raise InputError(f"{task.file}: {both} a tool {tool.name!r}. Rename one.")
            owners[tool.name] = service.name
    for name in task.no_faults:
        if name not in owners:
            hint = suggest(name, owners)
            raise InputError(f"{task.file}: `no_faults`: no service has a tool {name!r}. {hint}")
    return list(owners)


def _system_tools(task: Task) -> Sequence[SystemTool]:
    try:
        return system_tools(task.system_tools)
    except InputError as error:
        raise InputError(f"{task.file}: `system_tools`: {error}") from None


def _facts_of(server: RealService) -> list[Any]:
    """What can be known of a real server's behaviour, which a resume needs unchanged."""
    code = [_code_hash(file, file.stat().st_mtime_ns, *server.import_roots) for file in server.code]
    return [[tool.schema for tool in server.tools], code]


@cache
def _code_hash(file: Path, modified: int, *roots: Path) -> str:
    return (
        modules_hash(file, *roots) if file.suffix == ".py" else fingerprint(None, {file.name: file})
    )


def _data(task: Task, service: Service, generated: Mapping[str, bytes]) -> Any:
    written = task.services[service.name].data
    made = tuple(generated.items())
    data = task.once(_read_data, task.folder, service.name, written, made)
    if not (task.case and written):
        return data
    return Filler(task.case, task.folder / written).value(data, service.shape)


def _read_data(
    folder: Path, service: str, written: str | None, made: tuple[tuple[str, bytes], ...]
) -> Any:
    generated, where = dict(made), f"{folder / 'task.yaml'}: `services.{service}`"
    if written is None:
        # The service would start empty, and every agent would fail the task.
        for name in (f"data/{service}{suffix}" for suffix in (".json", ".yaml", ".yml")):
            if name in generated or (folder / name).is_file():
                raise InputError(f"{where} names no file, so {name} is not used. Name it there.")
        return None
    path = PurePosixPath(written.replace("\\", "/"))
    if (folder / path).resolve().is_relative_to((folder / "workspace").resolve()):
        raise InputError(f"{where}: the agent can read workspace/. Move the file to data/.")
    if str(path) in generated:
        return json.loads(generated[str(path)])
    if not (folder / path).is_file():
        present = [f"data/{file.name}" for file in folder.glob("data/*")]
        raise InputError(f"{where}: there is no file {written}. {suggest(written, present)}")
    return read_data(folder / path)
