"""Loads and checks all that the selected trials need, before any model call is paid for."""

import os
import platform
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

from pytest_claw.agents.registry import FIXTURE, LoadedAgent, is_scripted, load_agent
from pytest_claw.errors import InputError
from pytest_claw.evaluation.roles import public
from pytest_claw.formats import prepare_task
from pytest_claw.grading.verifiers import programs_of
from pytest_claw.locations import BUNDLED
from pytest_claw.media import programs
from pytest_claw.models.client import ModelClient
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transport import PYDANTIC_REMARKS
from pytest_claw.plugin import internals, options, task_fixtures
from pytest_claw.plugin.evaluation import Evaluation
from pytest_claw.plugin.item import TrialItem
from pytest_claw.plugin.task_node import TaskNode
from pytest_claw.runs.manifest import Manifest, TaskEntry
from pytest_claw.sandbox.protocol import Backend
from pytest_claw.sandbox.select import choose_backend
from pytest_claw.task.contents import fingerprint
from pytest_claw.task.definition import Task
from pytest_claw.task.frozen_release import release_of
from pytest_claw.trial.loaded import LoadedTask
from pytest_claw.trial.plan import TrialPlan


class Preflight:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._config = config = evaluation.config
        # Pydantic's remarks on litellm's own types, a dozen on the first call alone.
        for remark in PYDANTIC_REMARKS:
            config.addinivalue_line("filterwarnings", f"ignore:{remark}:UserWarning")
        self._clients: dict[tuple[ModelSpec, str | None], ModelClient] = {}
        saved = evaluation.launch.saved
        self._fixtures = internals.SharedFixtures(task_fixtures)
        self._choose_backend = cache(choose_backend)
        self._shortage: Callable[..., str | None] = cache(programs.describe_missing)
        # A remote worker has a run folder of its own, and may see the controller's too.
        runs = (evaluation.run.path, Path(evaluation.launch.folder))
        self._private = (config.rootpath, *runs, BUNDLED / "tasks")
        self._manifest = Manifest(
            evaluation.launch.id,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=public(evaluation.settings),
            tasks={},
            plan=[],
            models={model.label: model.describe() for model in evaluation.cast.models},
            versions=_versions(),
            grading=saved.grading + evaluation.regrading if saved else 1,
            max_cost=evaluation.control.max_cost,
        )

    @cached_property
    def _backend(self) -> Backend:
        saved = self._evaluation.launch.saved
        earlier = saved.sandbox if saved and not self._evaluation.regrading else None
        return self._choose_backend(options.value(self._config, "sandbox") or earlier or "auto")

    def describe(self, trials: list[TrialItem]) -> Manifest:
        """For trials that run elsewhere, and so need no keys and no sandbox here."""
        cast = self._evaluation.cast
        for node, items in _by_task(trials).items():
            loaded = self._load(node, items)
            entry = self._entry(loaded, cast.judge(node.task), cast.user(node.task))
            agents = self._agents(node.task, items)
            self._manifest.tasks[node.task.name] = _with_outside_code(entry, node, agents)
        return self._manifest

    def prepare(self, trials: list[TrialItem]) -> Manifest:
        """Gives each item its plan. What is wrong goes to the evaluation's `problems`."""
        if sys.flags.optimize:
            raise InputError("Python's -O removes assertions, so graders would pass anything.")
        self._manifest = replace(self._manifest, sandbox=self._backend.name)
        by_task = _by_task(trials)
        for node in by_task:
            # Which server a key may go to depends on all the servers that the run names.
            self._evaluation.cast.judge(node.task)
            self._evaluation.cast.user(node.task)
        folders: dict[str, Task] = {}
        for node, items in by_task.items():
            try:
                namesake = folders.setdefault(node.task.name, node.task)
                if namesake is not node.task:
                    both = f"{namesake.folder} and {node.task.folder}"
                    raise InputError(f"{both} have the same name, which results go by. Rename one.")
                self._prepare_task(node, items)
            except InputError as error:
                self._evaluation.problems.append(str(error))
        releases = {entry.release or "no release" for entry in self._manifest.tasks.values()}
        if len(releases) > 1:
            self._evaluation.problems.append(
                f"The tasks are of {' and of '.join(sorted(releases))}, whose scores must not be "
                "mixed. Run each by itself."
            )
        self._manifest.plan.extend(item.key for item in trials)
        return self._manifest

    def _prepare_task(self, node: TaskNode, items: list[TrialItem]) -> None:
        evaluation, task = self._evaluation, node.task
        loaded = self._load(node, items)
        judge_spec, user_spec = evaluation.cast.judge(task), evaluation.cast.user(task)
        judge = self._client(judge_spec) if isinstance(judge_spec, ModelSpec) else judge_spec
        user = self._client(user_spec) if user_spec and not evaluation.regrading else None
        visual = task.vision or "media" in node.late_fixtures
        backend, skip_reason = self._backend_for(loaded, visual)
        skip_reason = (
            loaded.skip_reason
            or skip_reason
            or (_blind_judge(judge) if visual and "judge" in node.late_fixtures else None)
            or node.ihook.pytest_claw_skip_task(config=self._config, task=task)
        )
        agents = self._agents(task, items)
        for item in items:
            name, spec = item.contender.agent, item.contender.model
            item.agent = agents[name]
            if spec and not (item.agent.calls_model or evaluation.regrading):
                raise InputError(
                    f"The agent {name} has no `protocol`, so its score would not be that of "
                    f"{spec.label}. Add one, or name that model with --claw-judge."
                )
            model = self._client(spec) if spec and item.agent.calls_model else None
            item.plan = TrialPlan(
                item.key,
                loaded,
                evaluation.run,
                self._manifest,
                evaluation.control,
                backend,
                self._private,
                model,
                judge,
                user,
                scripted=is_scripted(name),
                debugging=any(self._config.getoption(flag, False) for flag in ("usepdb", "trace")),
            )
            item.skip_reason = skip_reason or item.agent.skip_reason or _blindness(task, model)
            if item.agent.check and not item.skip_reason:
                item.agent.check(backend, task, model, self._private)
            if evaluation.regrading:
                item.skip_reason = self._regrade_skip(item)
        entry = self._entry(loaded, judge_spec, user_spec)
        self._manifest.tasks[task.name] = _with_outside_code(entry, node, agents)

    def _load(self, node: TaskNode, items: list[TrialItem]) -> LoadedTask:
        settings, regrading = self._evaluation.settings, self._evaluation.regrading
        loader = internals.assertion_loader(self._config)
        loaded = prepare_task(node.task, settings, loader, regrading=regrading)
        self._adopt_grader(node, loaded, items[0])
        return loaded

    def _agents(self, task: Task, items: list[TrialItem]) -> dict[str, LoadedAgent]:
        names = dict.fromkeys(item.contender.agent for item in items)
        regrading = self._evaluation.regrading
        return {name: LoadedAgent(None) if regrading else load_agent(name, task) for name in names}

    def _adopt_grader(self, node: TaskNode, loaded: LoadedTask, item: TrialItem) -> None:
        node.obj = loaded.grader
        marks = getattr(loaded.grader, "pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            node.add_marker(mark)
        self._fixtures.register(node)
        internals.register_fixtures(loaded.grader, node)
        wanted = {rubric_item.name: rubric_item.fixtures for rubric_item in loaded.rubric}
        uses_fixture = item.contender.agent == FIXTURE and not self._evaluation.regrading
        node.plan_fixtures(item, wanted, uses_fixture)

    def _regrade_skip(self, item: TrialItem) -> str | None:
        """A trial that was skipped stays so; one with evidence must never be skipped out of it."""
        unworked = self._evaluation.launch.unworked
        if item.skip_reason and item.key not in unworked:
            raise InputError(f"{item.key.task} cannot be graded here: {item.skip_reason}.")
        return unworked.get(item.key)

    def _entry(
        self, loaded: LoadedTask, judge: ModelSpec | float | None, user: ModelSpec | None
    ) -> TaskEntry:
        evaluation, task = self._evaluation, loaded.task
        protocol, threshold = evaluation.protocol_for(task), evaluation.settings.threshold
        for spec in (judge, user):
            if isinstance(spec, ModelSpec):
                self._manifest.models[spec.label] = spec.describe()
        entry = TaskEntry(
            os.path.relpath(task.folder, self._config.invocation_params.dir),
            task.group,
            task.category,
            task.family,
            task.surface,
            task.tags,
            protocol.name,
            evaluation.trials_for(task),
            protocol.threshold if threshold is None else threshold,
            loaded.inputs_hash,
            loaded.grader_hash,
            loaded.services_hash,
            user=user.label if user else None,
            release=release_of(task.folder),
        )
        if judge is None:
            return entry
        return replace(
            entry, judge=judge.label if isinstance(judge, ModelSpec) else f"fixed:{judge:g}"
        )

    def _client(self, spec: ModelSpec) -> ModelClient:
        # One model in two roles shares its limits, unless the roles have different keys.
        identity = (spec, spec.key_variable())
        if identity not in self._clients:
            control = self._evaluation.control
            time_scale = self._evaluation.settings.time_scale
            client = ModelClient(spec, control, self._evaluation.link.workers, time_scale)
            client.preflight()
            if control.max_cost is not None and not client.has_price():
                raise InputError(
                    f"--claw-max-cost cannot hold: the price of {spec.label} is unknown. "
                    "Give the model an alias with a `price` in claw.yaml."
                )
            self._clients[identity] = client
        return self._clients[identity]

    def _backend_for(self, loaded: LoadedTask, visual: bool) -> tuple[Backend, str | None]:
        backend, task = self._backend, loaded.task
        if task.image and backend.name == "bwrap":
            if options.value(self._config, "sandbox") == "bwrap":
                return backend, f"the image {task.image} needs --claw-sandbox=auto or docker"
            try:
                backend = self._choose_backend("docker")
            except InputError as error:
                return backend, f"the image {task.image} needs Docker: {error}"
            self._manifest.other_sandboxes[:] = [backend.name]
        pdfs = [name for name in loaded.workspace if name.lower().endswith(".pdf")]
        requires = [*task.requires, *programs_of(task.folder / "grader.py")]
        needed = programs.needed(requires, [*task.attachments, *pdfs], visual, task.prompt)
        return backend, self._shortage(backend, task.image, needed)


def _by_task(trials: list[TrialItem]) -> dict[TaskNode, list[TrialItem]]:
    by_task = defaultdict(list)
    for item in trials:
        by_task[item.parent].append(item)
    return by_task


def _with_outside_code(
    entry: TaskEntry, node: TaskNode, agents: dict[str, LoadedAgent]
) -> TaskEntry:
    """The agent, and the project's fixtures that a grader uses, decide scores too."""
    if shared := node.fixture_code(node.late_fixtures):
        entry = replace(entry, grader_hash=fingerprint(entry.grader_hash, shared))
    code = node.fixture_code(node.needs(FIXTURE)) if FIXTURE in agents else {}
    code |= {agent.source.name: agent.source.resolve() for agent in agents.values() if agent.source}
    return replace(entry, agent_hash=fingerprint(None, code)) if code else entry


def _blindness(task: Task, model: ModelClient | None) -> str | None:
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
