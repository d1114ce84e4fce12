"""Each service's state, and how the agent changed it."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from pytest_claw.errors import ClawError, TaskError, suggest
from pytest_claw.evidence.audit import why_unreadable
from pytest_claw.grading.recording import as_text, doubt, note, track_changes, unscorable

_HISTORY = {"created", "updated", "deleted"}


class ServiceState:
    def __init__(self, name: str, state: Any, initial: Any, baseline: Any = None) -> None:
        self._name = name
        self._state = state
        self._initial = initial
        self._baseline = baseline or initial

    @property
    def state(self) -> Any:
        """The service's state as the agent left it."""
        if cause := why_unreadable(self._state):
            # The fault may be the server's, or in what the agent stored.
            doubt(problem := f"After the agent's calls, {self._name!r} has no state. {cause}")
            raise ClawError(problem)
        note(f"services[{self._name!r}].state, changes", self._changes)
        return track_changes(self._state)

    @property
    def initial(self) -> Any:
        """The state when the trial began, from which a grader can work out the answers."""
        return track_changes(self._initial_copy)

    @property
    def baseline(self) -> Any:
        """The starting state with the changes of world.py, and none of the agent's."""
        return track_changes(self._baseline_copy)

    @cached_property
    def _baseline_copy(self) -> Any:
        return json.loads(json.dumps(self._baseline))

    @cached_property
    def _initial_copy(self) -> Any:
        """Copies the initial state, since an item may change it before `_changes` reads it."""
        return json.loads(json.dumps(self._initial))

    @cached_property
    def _changes(self) -> str:
        state = self._state
        if isinstance(state, dict) and isinstance(self._initial, dict) and state.keys() >= _HISTORY:
            # These only repeat what differs in the tables.
            state = {k: v for k, v in state.items() if k in self._initial or k not in _HISTORY}
        return "\n".join(_differences(self._baseline, state, "")) or "none"


def _differences(before: Any, after: Any, path: str) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list):
        old, new = _by_identity(before), _by_identity(after)
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{path}[{key}]")
    elif before is None or after is None:
        yield f"{path} removed" if after is None else f"{path} = {as_text(after)}"
    else:
        yield f"{path}: {as_text(before)} -> {as_text(after)}"


def _by_identity(records: list[Any]) -> dict[str, Any]:
    return {
        str(record.get("id", index) if isinstance(record, dict) else index): record
        for index, record in enumerate(records)
    }


class Services(Mapping[str, ServiceState]):
    def __init__(
        self,
        states: Mapping[str, Any],
        initial: Mapping[str, Any],
        baselines: Mapping[str, Any] = MappingProxyType({}),
    ) -> None:
        self._views = {
            name: ServiceState(name, state, initial.get(name), baselines.get(name))
            for name, state in states.items()
        }

    def __getitem__(self, name: str) -> ServiceState:
        if name not in self._views:
            hint = suggest(name, self._views)
            raise unscorable(TaskError(f"services: this task has no service {name!r}. {hint}"))
        return self._views[name]

    def __contains__(self, name: object) -> bool:
        return name in self._views

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)
