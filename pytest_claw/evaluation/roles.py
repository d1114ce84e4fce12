"""Which models a run uses for the agents under test, the judge and the simulated user."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from pytest_claw.agents.registry import FIXTURE, agent_names, is_scripted
from pytest_claw.errors import InputError
from pytest_claw.models.config import Role, load_config
from pytest_claw.models.spec import ModelSpec, without_credentials
from pytest_claw.published.harness_config import alias_in, is_config, resolve_model
from pytest_claw.runs.manifest import Settings
from pytest_claw.task.definition import Task

FIXED_JUDGE = re.compile(r"fixed:(0(?:\.\d+)?|1(?:\.0+)?)")
"""`--claw-judge=fixed:1` gives every criterion that score, for testing graders with no model."""


@dataclass(frozen=True)
class AgentUnderTest:
    """One row of the results."""

    label: str
    short_name: str
    agent: str
    model: ModelSpec | None
    parameter: str | None = None
    """The id of the `agent` fixture's parameter, if it has any."""


def public(settings: Settings) -> Settings:
    """The settings without the passwords and keys in model URLs, for the run folder."""
    judge, user = (name and without_credentials(name) for name in (settings.judge, settings.user))
    models = [without_credentials(name) for name in settings.model]
    return replace(settings, model=models, judge=judge, user=user)


class ModelRoles:
    def __init__(
        self,
        settings: Settings,
        config_file: Path | None,
        saved: Iterable[str] = (),
        offline: bool = False,
    ) -> None:
        """`saved` has the models' labels in the run that is being continued."""
        self._saved_labels = {without_credentials(label): label for label in saved}
        self._settings = settings
        self._config = load_config(config_file)
        self._offline = offline
        self._alias_in = cache(alias_in)
        self._resolve_model = cache(partial(resolve_model, self._config))
        self.models = [self._resolve(text, "agent") for text in settings.model]
        addresses = {(model.label, model.url) for model in self.models}
        if len(dict(addresses)) < len(addresses):
            raise InputError(
                "Two models differ only in values of their addresses, which results do not show. "
                "Give each an alias in claw.yaml."
            )
        if "builtin" in settings.agent and not self.models:
            raise InputError("--claw-agent=builtin needs a model. Name one with --claw-model.")

    def agents_under_test(
        self, task: Task, fixture: Collection[str | None]
    ) -> list[AgentUnderTest]:
        """`fixture` has the ids of the `agent` fixture's parameters: only None if it takes none."""
        default = FIXTURE if fixture else "builtin" if self.models else "solution"
        agents = self._settings.agent or [default]
        if FIXTURE in agents and not fixture:
            raise InputError(f"--claw-agent={FIXTURE}: no conftest.py defines that fixture.")
        rows = {
            row.label: row
            for agent in agents
            for parameter in (fixture if agent == FIXTURE else [None])
            for row in self._rows(agent, parameter, task)
        }
        return list(rows.values())

    def _rows(self, agent: str, parameter: str | None, task: Task) -> Iterator[AgentUnderTest]:
        suffix = "" if parameter is None else f"[{parameter}]"
        if is_scripted(agent) or not self.models:
            for name in agent_names(agent, task):
                yield AgentUnderTest(name + suffix, name + suffix, name, None, parameter)
            return
        prefix = "" if agent == "builtin" else f"{agent}{suffix}+"
        for model in self.models:
            short_name = prefix + self._short_name(model)
            yield AgentUnderTest(prefix + model.label, short_name, agent, model, parameter)

    def other_models(self, rows: Iterable[AgentUnderTest]) -> dict[str, ModelSpec]:
        """The models for the names that an agent asks for, if any of these uses the proxy."""
        if not any(row.model and row.agent != "builtin" for row in rows):
            return {}
        mapped = self._config.agent_models
        return {name: self._resolve(text, "agent") for name, text in mapped.items()}

    def judge(self, task: Task) -> ModelSpec | float | None:
        fixed = FIXED_JUDGE.fullmatch(self._settings.judge or "")
        return float(fixed[1]) if fixed else self._supporting("judge", self._settings.judge, task)

    def judge_is_named(self, task: Task) -> bool:
        """False if the judge is the model under test only because nobody named one."""
        named = self._settings.judge or self._configured("judge")
        return bool(named or self._config.default_for("judge", task.group))

    def user(self, task: Task) -> ModelSpec | None:
        if task.user is None or self._settings.user == "scripted":
            return None
        return self._supporting("user", self._settings.user, task)

    def _supporting(
        self, role: Literal["judge", "user"], named: str | None, task: Task
    ) -> ModelSpec | None:
        # A run of the solutions calls no model unless asked to, whatever claw.yaml holds.
        only_scripts = not self.models and all(map(is_scripted, self._settings.agent))
        default = None if only_scripts else self._config.default_for(role, task.group)
        if text := named or self._configured(role) or default:
            return self._resolve(text, role)
        if len(self.models) > 1:
            raise InputError(f"Several models need one {role}. Name it with --claw-{role}.")
        return self.models[0] if self.models else None

    def _configured(self, role: Role) -> str | None:
        """One of the models' configuration files that names this role, if they agree on it."""
        files = [text for text in self._settings.model if is_config(text)]
        naming = [file for file in files if self._alias_in(Path(file), role)]
        if len({repr(self._alias_in(Path(file), role)) for file in naming}) > 1:
            raise InputError(f"{' and '.join(naming)} differ in the {role}. Give --claw-{role}.")
        return naming[0] if naming else None

    def _resolve(self, text: str, role: Role) -> ModelSpec:
        """A replay calls no model, and so needs no key."""
        return replace(self._spec_of(text, role), offline=self._offline)

    def _spec_of(self, text: str, role: Role) -> ModelSpec:
        spec = self._resolve_model(text, role)
        # A saved run keeps its labels, in which version 0.2.0 hid fewer values.
        return replace(spec, label=self._saved_labels.get(spec.label, spec.label))

    def _short_name(self, model: ModelSpec) -> str:
        namesakes = [other for other in self.models if other.short_name == model.short_name]
        suffix = f".{namesakes.index(model) + 1}" if len(namesakes) > 1 else ""
        return model.short_name + suffix
