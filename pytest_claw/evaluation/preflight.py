"""Loads and checks all that the selected trials need, before any model call is paid for."""

import os
import platform
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from pytest_claw.agents.registry import FIXTURE, PLAYER, LoadedAgent, is_scripted, load_agent
from pytest_claw.errors import InputError, Outage
from pytest_claw.evaluation.roles import AgentUnderTest, public
from pytest_claw.evaluation.sandbox_needs import NeedsSandbox, why_sandbox
from pytest_claw.evaluation.setup import RunSetup
from pytest_claw.grading.judge import failed_question
from pytest_claw.grading.verifiers import programs_of
from pytest_claw.locations import BUNDLED
from pytest_claw.media import programs
from pytest_claw.models import defaults
from pytest_claw.models.client import ModelClient, ModelClients
from pytest_claw.models.spec import ModelSpec
from pytest_claw.runs.manifest import Manifest, TaskEntry
from pytest_claw.runs.result import TrialKey
from pytest_claw.sandbox.protocol import Backend
from pytest_claw.sandbox.select import NoBackend, choose_backend
from pytest_claw.task.contents import fingerprint
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import release_of
from pytest_claw.trial.loaded import LoadedTask
from pytest_claw.trial.own_modules import modules_hash
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.user import TEMPERATURE


class SelectedTask(Protocol):
    """What the preflight needs of pytest's node for a task's folder."""

    early_fixtures: list[str]
    late_fixtures: list[str]
    agent_parameters: dict[str | None, Any]

    def needs(self, name: str) -> list[str]: ...
    def fixture_code(self, names: Iterable[str]) -> dict[str, Path | bytes]: ...
    def agent_file(self) -> Path | None: ...
    def fixture_files(self, names: Iterable[str]) -> set[Path]: ...
    def skip_reason(self, task: Task) -> str | None: ...


class SelectedTrial(Protocol):
    """What it needs of pytest's item for a trial. It sets `plan`, `agent` and `skip_reason`."""

    task: Task
    key: TrialKey
    under_test: AgentUnderTest
    plan: TrialPlan
    agent: LoadedAgent
    skip_reason: str | None

    @property
    def parent(self) -> SelectedTask: ...
    def load_task(self, with_agent_fixture: bool) -> LoadedTask: ...


class Preflight:
    def __init__(self, setup: RunSetup) -> None:
        self._setup = setup
        self._runs_agents = setup.mode.runs_agents
        self._sandbox: str | None = setup.options.values["sandbox"]
        self._clients = ModelClients(setup.control, setup.workers, setup.settings.time_scale)
        self._unnamed_judges: set[ModelClient] = set()
        self._modules_hash = cache(modules_hash)
        self._choose_backend = cache(choose_backend)
        self._describe_missing: Callable[..., str | None] = cache(programs.describe_missing)
        # A remote worker has a run folder of its own, and may see the controller's too.
        runs = [setup.run.path, Path(setup.mode.folder)]
        runs += [setup.recording.path] if setup.recording else []
        self._private = (setup.options.root, *runs, BUNDLED / "tasks")
        self._manifest = Manifest(
            setup.mode.id,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=public(setup.settings),
            tasks={},
            plan=[],
            models={model.label: model.describe() for model in setup.roles.models},
            versions=_versions(),
            grading=setup.mode.grading,
            max_cost=setup.control.max_cost,
        )

    @cached_property
    def _backend(self) -> Backend:
        try:
            return self._choose_backend(self._sandbox or self._setup.mode.default_sandbox)
        except InputError as error:
            if self._sandbox not in (None, "auto"):
                raise
            return NoBackend(str(error), self._setup.control.stop)

    @cached_property
    def _planned_rows(self) -> dict[str, set[str]]:
        mode, rows = self._setup.mode, defaultdict(set)
        for key in mode.saved.plan if mode.saved and mode.reopens and mode.runs_agents else ():
            rows[key.task].add(key.model)
        return rows

    def describe(self, trials: Sequence[SelectedTrial]) -> Manifest:
        """Only describes the tasks, for trials that run elsewhere: needs no keys and no sandbox."""
        roles = self._setup.roles
        for items in _by_task(trials):
            task, node = items[0].task, items[0].parent
            loaded = self._load(items)
            entry = self._entry(loaded, node, roles.judge(task), roles.user(task))
            agents = self._agents(task, items)
            entry = _with_outside_code(entry, node, agents, self._modules_hash)
            self._manifest.tasks[task.name] = _with_models(entry, self._other_models(items))
        return self._manifest

    def prepare(self, trials: Sequence[SelectedTrial]) -> Manifest:
        """Gives each item its plan. What is wrong goes to `setup.problems`."""
        if sys.flags.optimize:
            raise InputError("Python's -O removes assertions, so graders would pass anything.")
        self._manifest = replace(self._manifest, sandbox=self._backend.name)
        by_task = _by_task(trials)
        for task in (items[0].task for items in by_task):
            # Which server a key may go to depends on all the servers that the run names.
            self._setup.roles.judge(task)
            self._setup.roles.user(task)
        self._other_models(trials)
        folders: dict[str, Task] = {}
        for items in by_task:
            task = items[0].task
            try:
                namesake = folders.setdefault(task.name, task)
                if namesake is not task:
                    both = f"{namesake.folder} and {task.folder}"
                    raise InputError(f"{both} have the same name, which results go by. Rename one.")
                self._prepare_task(items)
            except NeedsSandbox:
                raise  # Once is enough, for any number of tasks.
            except InputError as error:
                self._setup.problems.append(str(error))
        releases = {entry.release or "no release" for entry in self._manifest.tasks.values()}
        if len(releases) > 1:
            self._setup.problems.append(
                f"The tasks are of {' and of '.join(sorted(releases))}, whose scores must not be "
                "mixed. Run each by itself."
            )
        # A replay calls no model, and its judge has been tried when the run was recorded.
        skips_judges = self._setup.problems or self._setup.settings.replay
        for judge in () if skips_judges else self._unnamed_judges:
            _check_judge(judge)
        self._manifest.plan.extend(item.key for item in trials)
        return self._manifest

    def _prepare_task(self, items: list[SelectedTrial]) -> None:
        setup, task, node = self._setup, items[0].task, items[0].parent
        loaded = self._load(items)
        judge_spec, user_spec = setup.roles.judge(task), setup.roles.user(task)
        judge = self._clients.of(judge_spec) if isinstance(judge_spec, ModelSpec) else judge_spec
        user = self._clients.of(user_spec) if user_spec and self._runs_agents else None
        visual = task.vision or "media" in node.late_fixtures
        agents = self._agents(task, items)
        need = why_sandbox(loaded, node.late_fixtures, agents if self._runs_agents else {})
        backend, skip_reason = self._backend_for(loaded, visual, need)
        skip_reason = (
            loaded.skip_reason
            or skip_reason
            or (_blind_judge(judge) if visual and "judge" in node.late_fixtures else None)
            or node.skip_reason(task)
        )
        others = self._other_models(items)
        other_clients = {name: self._clients.of(spec) for name, spec in others.items()}
        for item in items:
            name, spec = item.under_test.agent, item.under_test.model
            item.agent = agents[name]
            if spec and self._runs_agents and not item.agent.calls_model:
                raise InputError(
                    f"The agent {name} has no `protocol`, so its score would not be that of "
                    f"{spec.label}. Add one, or name that model with --claw-judge."
                )
            model = self._clients.of(spec) if spec and item.agent.calls_model else None
            item.plan = TrialPlan(
                item.key,
                loaded,
                setup.run,
                self._manifest,
                setup.control,
                backend,
                self._private,
                model,
                judge,
                user,
                scripted=is_scripted(name),
                tries_the_task=is_scripted(name) or name == PLAYER,
                may_have_own_tools=not (is_scripted(name) or name in ("builtin", PLAYER)),
                is_asked_for=setup.options.asks_for_a_run,
                debugging=setup.options.debugging,
                recording=setup.recording,
                other_models=other_clients,
            )
            item.skip_reason = skip_reason or item.agent.skip_reason or _blind_agent(task, model)
            if item.agent.check and not item.skip_reason:
                item.agent.check(backend, task, model, self._private)
            item.skip_reason = setup.mode.skip_reason(item.key, item.skip_reason)
            # Any other agent writes its own requests.
            self._note_sampling("agent", model if name == "builtin" else None)
        self._note_sampling("judge", judge)
        self._note_sampling("user", user, TEMPERATURE)
        may_ask = not {"judge", "published"}.isdisjoint(node.late_fixtures)
        runs = not all(item.skip_reason for item in items)
        if (
            may_ask
            and runs
            and isinstance(judge, ModelClient)
            and not judge.spec.offline
            and not setup.roles.judge_is_named(task)
        ):
            self._unnamed_judges.add(judge)
        entry = self._entry(loaded, node, judge_spec, user_spec)
        entry = _with_outside_code(entry, node, agents, self._modules_hash)
        self._manifest.tasks[task.name] = _with_models(entry, others)

    def _other_models(self, items: Sequence[SelectedTrial]) -> dict[str, ModelSpec]:
        """The models that claw.yaml's `agent_models` gives these trials, noted in the manifest."""
        rows = (item.under_test for item in items if self._runs_agents)
        specs = self._setup.roles.other_models(rows)
        for name, spec in specs.items():
            self._manifest.models[spec.label] = spec.describe()
            if (line := f"{spec.label} as the agent's {name}") not in self._manifest.sampling:
                self._manifest.sampling.append(line)
        return specs

    def _note_sampling(
        self, role: str, client: ModelClient | float | None, temperature: float = 0
    ) -> None:
        if isinstance(client, ModelClient):
            sampling = defaults.describe(client.parameters_at(temperature))
            line = f"{client.spec.label} as {role}: {sampling}"
            if line not in self._manifest.sampling:
                self._manifest.sampling.append(line)

    def _load(self, items: list[SelectedTrial]) -> LoadedTask:
        item = next((each for each in items if each.under_test.agent == FIXTURE), items[0])
        return item.load_task(self._runs_agents and item.under_test.agent == FIXTURE)

    def _agents(self, task: Task, items: list[SelectedTrial]) -> dict[str, LoadedAgent]:
        """In a resume, also the run's agents that are not selected: one hash covers them all."""
        names = dict.fromkeys(item.under_test.agent for item in items)
        if planned := self._planned_rows.get(task.name):
            rows = self._setup.roles.agents_under_test(task, items[0].parent.agent_parameters)
            names |= dict.fromkeys(row.agent for row in rows if row.label in planned)
        return {n: load_agent(n, task) if self._runs_agents else LoadedAgent(None) for n in names}

    def _entry(
        self,
        loaded: LoadedTask,
        node: SelectedTask,
        judge: ModelSpec | float | None,
        user: ModelSpec | None,
    ) -> TaskEntry:
        setup, task = self._setup, loaded.task
        protocol, threshold = setup.protocol_for(task), setup.settings.threshold
        for spec in (judge, user):
            if isinstance(spec, ModelSpec):
                self._manifest.models[spec.label] = spec.describe()
        entry = TaskEntry(
            os.path.relpath(task.folder, setup.options.start_folder),
            task.group,
            task.category,
            task.family,
            task.surface,
            task.tags,
            protocol.name,
            setup.trials_for(task),
            protocol.threshold if threshold is None else threshold,
            loaded.inputs_hash,
            loaded.grader_hash,
            self._services_hash(loaded),
            grader_modules_hash=loaded.grader_modules_hash,
            user=user.label if user else None,
            release=task.once(release_of, task.folder),
            wording=loaded.wording.source,
            caveat=loaded.caveat,
            workspace_hash=loaded.workspace_hash,
            case=task.case.name if task.case else "",
            shared_row_hash=self._shared_row_hash(task, node),
        )
        if judge is None:
            return entry
        return replace(
            entry, judge=judge.label if isinstance(judge, ModelSpec) else f"fixed:{judge:g}"
        )

    def _shared_row_hash(self, task: Task, node: SelectedTask) -> str:
        """A regrade sets up no agent, so there it is always given, to compare with the run's."""
        if task.case is None:
            return ""
        is_shared = any("case" in node.needs(name) for name in node.early_fixtures)
        return fingerprint(task.case.content, {}) if is_shared or not self._runs_agents else ""

    def _services_hash(self, loaded: LoadedTask) -> str:
        """A run that an earlier version began keeps that version's hash of the same services."""
        saved = self._setup.mode.saved
        before = saved.tasks[loaded.task.name].services_hash if saved else ""
        is_older = before not in ("", loaded.services_hash)
        same = is_older and before == loaded.services_hash_in_0_2()
        return before if same else loaded.services_hash

    def _backend_for(
        self, loaded: LoadedTask, visual: bool, need: str | None
    ) -> tuple[Backend, str | None]:
        backend, task = self._backend, loaded.task
        if isinstance(backend, NoBackend):
            if need:
                raise NeedsSandbox(f"{backend.problem}\n{task.name} needs one: {need}.")
            return backend, None
        if task.system_tools == [] and not need:
            return backend, None  # Asking for programs would make Docker fetch its image.
        if task.image and backend.name == "bwrap":
            if self._sandbox == "bwrap":
                return backend, f"the image {task.image} needs --claw-sandbox=auto or docker"
            try:
                backend = self._choose_backend("docker")
            except InputError as error:
                return backend, f"the image {task.image} needs Docker: {error}"
            self._manifest.other_sandboxes[:] = [backend.name]
        pdfs = [name for name in loaded.workspace if name.lower().endswith(".pdf")]
        requires = [*task.requires, *task.once(programs_of, task.folder / "grader.py")]
        needed = programs.needed(requires, [*task.attachments, *pdfs], visual, task.prompt)
        return backend, self._describe_missing(backend, task.image, needed)


def _by_task(trials: Sequence[SelectedTrial]) -> list[list[SelectedTrial]]:
    by_task = defaultdict(list)
    for item in trials:
        by_task[item.parent, item.key.task].append(item)
    return list(by_task.values())


def _with_outside_code(
    entry: TaskEntry,
    node: SelectedTask,
    agents: dict[str, LoadedAgent],
    hash_modules: Callable[[Path], str],
) -> TaskEntry:
    """Adds hashes of the agent and of the project's fixtures, which decide scores too."""
    if shared := node.fixture_code(node.late_fixtures):
        imported = "".join(sorted(map(hash_modules, node.fixture_files(node.late_fixtures))))
        grader_hash = fingerprint(entry.grader_hash, shared)
        entry = replace(
            entry, grader_hash=grader_hash, grader_modules_hash=entry.grader_modules_hash + imported
        )
    code = node.fixture_code(node.needs(FIXTURE)) if FIXTURE in agents else {}
    modules = set()
    for name, agent in sorted(agents.items()):
        if (
            agent.source
            and code.setdefault(agent.source.name, own := agent.source.resolve()) != own
        ):
            code[name] = own  # Another agent's file has the same name.
        file = node.agent_file() if name == FIXTURE else agent.source
        if file and agent.runs_alone:
            modules.add(hash_modules(file))
    entry = replace(entry, agent_modules_hash="".join(sorted(modules)))
    return replace(entry, agent_hash=fingerprint(None, code)) if code else entry


def _with_models(entry: TaskEntry, others: dict[str, ModelSpec]) -> TaskEntry:
    """Which model answers which name is part of the agent, and so must last through a resume."""
    if labels := sorted([name, spec.label] for name, spec in others.items()):
        return replace(entry, agent_hash=fingerprint([entry.agent_hash, labels], {}))
    return entry


def _check_judge(judge: ModelClient) -> None:
    """Refuses a judge that nobody chose, unless it answers easy questions correctly."""
    label = judge.spec.label
    try:
        failure = failed_question(judge)
    except Outage as outage:
        raise InputError(f"{label} could not be tried as the judge: {outage}") from None
    if failure:
        raise InputError(
            f"{label} would judge its own work, but it fails a question with a known answer: "
            f"{failure}. Name a judge with --claw-judge."
        )


def _blind_agent(task: Task, model: ModelClient | None) -> str | None:
    if task.vision and model and model.supports_vision() is False:
        return f"{model.spec.label} cannot see images"
    return None


def _blind_judge(judge: ModelClient | float | None) -> str | None:
    if isinstance(judge, ModelClient) and judge.supports_vision() is False:
        return f"the judge {judge.spec.label} cannot see images; name another with --claw-judge"
    return None


def _versions() -> dict[str, str]:
    packages = ("pytest-claw", "pytest", "pytest-xdist", "litellm")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
