"""The parent node of a task's trials, which knows their grader and fixtures."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

import pytest

from pytest_claw.agents.registry import FIXTURE, file_of
from pytest_claw.errors import InputError
from pytest_claw.grading.item_source import searches_text
from pytest_claw.grading.rubric import EVIDENCE, FIXTURES, SLOW, RubricItem
from pytest_claw.plugin import async_fixtures, case_fixture, internals, task_fixtures
from pytest_claw.plugin.process_state import may_change_process
from pytest_claw.task.definition import Task
from pytest_claw.user_code import modules_used_by

_STATELESS = {"task", "request", "pytestconfig", "monkeypatch", "tmp_path_factory", "worker_id"}
_SHARED_FIXTURES = pytest.StashKey[internals.SharedFixtures]()


class TaskNode(pytest.Module):
    """A Module, so that a grader's module-scoped fixtures and `pytestmark` work."""

    is_planned = planned_for_agent = False
    agent_parameters: dict[str | None, Any]
    automatic: list[str]
    early_fixtures: list[str]
    """Set up before the agent: the automatic fixtures that do not depend on evidence."""
    late_fixtures: list[str]
    """Set up after the agent has ended."""
    async_early: internals.Definitions
    """The async fixtures that are set up before the agent, each before its dependants."""
    state_readers: set[str]
    """The items that read a fixture which was there while the agent worked."""
    searching_items: set[str]
    """The items that use regular expressions, and wait for nothing."""
    touches_process: bool
    skipped_agents: Mapping[str, str] = MappingProxyType({})
    """Why an agent skipped a trial here. Its other trials then start no servers to find out."""

    def skip_reason(self, task: Task) -> str | None:
        reason: str | None = self.ihook.pytest_claw_skip_task(config=self.config, task=task)
        return reason

    def adopt_grader(self, grader: ModuleType, *, has_cases: bool) -> None:
        """Makes the grader this node's module, with its marks and fixtures."""
        self.obj = grader
        modules = [grader, *modules_used_by(grader)]
        for module in modules[1:] if internals.assertion_loader(self.config) else ():
            internals.rewrite_assertions(module, modules, self.config)
        marks = getattr(grader, "pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            self.add_marker(mark)
        ours = internals.SharedFixtures(task_fixtures)
        self.config.stash.setdefault(_SHARED_FIXTURES, ours).register(self)
        self._stateless = _STATELESS | {"case"} if has_cases else _STATELESS
        if has_cases:
            internals.register_fixtures(case_fixture, self)
        internals.register_fixtures(grader, self)

    def plan_fixtures(self, item: pytest.Item, wanted: dict[str, list[str]], agent: bool) -> None:
        """`wanted` has each rubric item's fixtures; `agent` says if the fixture supplies it."""
        grader = self.path.with_name("grader.py")
        for name, fixtures in wanted.items():
            for needed in (each for fixture in fixtures for each in self.needs(fixture)):
                if needed != "request" and not internals.definitions(needed, self):
                    known = ", ".join(sorted(FIXTURES - {"case"})) + ", and case with `cases`"
                    raise InputError(
                        f"{grader}: {name} needs {needed!r}, which is no fixture. Ours: {known}."
                    )
        automatic = self.automatic = internals.automatic_fixtures(item)
        if agent and self._reads_evidence(FIXTURE):
            raise InputError("The `agent` fixture cannot use evidence, which exists only after it.")
        self.early_fixtures = [n for n in automatic if not self._reads_evidence(n)] + [
            FIXTURE
        ] * agent
        late = [n for n in automatic if self._reads_evidence(n)]
        late += [fixture for fixtures in wanted.values() for fixture in fixtures]
        self.late_fixtures = list(dict.fromkeys(each for n in late for each in self.needs(n)))
        used = {each for name in (*self.early_fixtures, *late) for each in self.needs(name)}
        early = [each for name in self.early_fixtures for each in self.needs(name)]
        self.async_early = async_fixtures.async_definitions(early, self)
        # An event loop runs on one thread at a time, and pytest-asyncio makes it the process's.
        if awaited := async_fixtures.async_definitions(used, self):
            self.early_fixtures[:0] = async_fixtures.prepare(awaited, self)
        definitions = (each for name in used for each in internals.definitions(name, self))
        self.touches_process = bool(awaited) or any(map(may_change_process, definitions))

    def agent_file(self) -> Path | None:
        return file_of(internals.definitions(FIXTURE, self)[-1].func)

    def plan_items(self, rubric: Sequence[RubricItem], agent: bool) -> None:
        """Call it after `plan_fixtures`. `agent` says if the fixture ran or will run the agent."""
        self.is_planned, self.planned_for_agent = True, agent
        early = [name for name in self.automatic if not self._reads_evidence(name)]
        shared = {each for name in early + [FIXTURE] * agent for each in self.needs(name)}
        shared -= self._stateless
        guards = [name for name in self.automatic if name not in early]
        self.state_readers = {
            item.name for item in rubric if self._reads_unsaved([*item.fixtures, *guards], shared)
        }
        self.searching_items = {
            item.name
            for item in rubric
            if searches_text(item.function)
            and all(SLOW.isdisjoint(self.needs(name)) for name in item.fixtures)
        }

    def _reads_unsaved(self, fixtures: Sequence[str], shared: set[str]) -> bool:
        """Whether one who takes these fixtures reaches `shared` other than through a saver."""
        pending = [] if "saved_state" in fixtures else list(fixtures)
        for name in pending:
            taken = [each for d in internals.definitions(name, self) for each in d.argnames]
            if "saved_state" not in taken:
                pending += [each for each in taken if each not in pending]
        return not shared.isdisjoint(pending)

    def fixture_code(self, names: Iterable[str]) -> dict[str, Path | bytes]:
        """The source of those fixtures that a conftest.py defines, to notice when it changes."""
        functions = self._conftest_fixtures(names)
        return {name: self._source(function).encode() for name, function in functions.items()}

    @cached_property
    def _source(self) -> Callable[[Callable[..., object]], str]:
        return cache(inspect.getsource)

    def fixture_files(self, names: Iterable[str]) -> set[Path]:
        return set(filter(None, map(file_of, self._conftest_fixtures(names).values())))

    def _conftest_fixtures(self, names: Iterable[str]) -> dict[str, Callable[..., object]]:
        functions = {
            f"{name}/{depth}": definition.func
            for name in names
            for depth, definition in enumerate(internals.definitions(name, self))
        }
        return {
            name: function
            for name, function in functions.items()
            if (file := file_of(function)) and file.name == "conftest.py"
        }

    def needs(self, name: str) -> list[str]:
        """The fixtures that one depends on, each before its dependants, and last itself."""
        if name not in self._needs:
            self._needs[name] = [name]  # Ends a cycle, which pytest reports later.
            overrides = internals.definitions(name, self)
            direct: list[str] = []
            for definition in reversed(overrides):
                direct += [argument for argument in definition.argnames if argument != name]
                if name not in definition.argnames:
                    break
            indirect = [each for argument in direct for each in self.needs(argument)]
            self._needs[name] = list(dict.fromkeys([*indirect, name]))
        return self._needs[name]

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        return {}

    def _reads_evidence(self, name: str) -> bool:
        return not EVIDENCE.isdisjoint(self.needs(name))
