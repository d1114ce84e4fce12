"""State that an author's fixtures share with the agent, such as a database.

It is gone once the trial has ended. So an item that reads it is graded only once, unless the
author saves what it reads through the fixture `saved_state`.
"""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_claw.errors import TaskError
from pytest_claw.evidence.records import Record
from pytest_claw.files import encode_json, write_json
from pytest_claw.grading.items import Graded
from pytest_claw.grading.recording import note, unscorable
from pytest_claw.grading.rubric import RubricItem
from pytest_claw.runs.folder import TrialFolder
from pytest_claw.runs.result import ItemResult


@dataclass(frozen=True)
class _Saved(Record):
    values: dict[str, Any] = field(default_factory=dict)
    items: list[ItemResult] = field(default_factory=list)


class OwnState:
    def __init__(self, folder: TrialFolder, readers: Collection[str], has_savers: bool) -> None:
        """`readers` names the items that read the state without `saved_state`."""
        self._folder = folder
        self._readers = readers
        self._has_savers = has_savers
        self._values: dict[str, Any] = {}
        self._verdicts: dict[str, ItemResult] = {}
        self._is_gone = False

    @property
    def is_used(self) -> bool:
        return bool(self._readers) or self._has_savers

    def load(self) -> bool:
        """Takes up what the first grading saved. False if grading needs more than that."""
        if not self.is_used:
            return True
        self._is_gone = True
        try:
            saved = _Saved.from_json(json.loads(self._folder.own_state.read_bytes()))
        except (OSError, ValueError):
            # Version 0.2.0 saved only the result.
            first = self._folder.first_result()
            saved = _Saved(items=first.items if first else [])
        self._values = saved.values
        decided = (i for i in saved.items if i.status not in ("errored", "not judged"))
        self._verdicts = {item.name: item for item in decided}
        has_values = self._folder.own_state.exists() or not self._has_savers
        return has_values and all(name in self._verdicts for name in self._readers)

    def start_over(self) -> None:
        """Call this when the agent runs, which makes the state anew."""
        self._values, self._verdicts, self._is_gone = {}, {}, False
        self._folder.own_state.unlink(missing_ok=True)

    def value(self, name: str, read: Callable[[], Any]) -> Any:
        """What `read` gave when the agent had just ended, as JSON values."""
        if name not in self._values:
            if self._is_gone:
                raise unscorable(TaskError(f"The state {name!r} was not saved with this trial."))
            value = read()
            try:
                self._values[name] = json.loads(encode_json(value))
            except TypeError as error:
                raise unscorable(TaskError(f"saved_state({name!r}): {error}.")) from None
        note(f"saved_state({name!r})", self._values[name])
        return json.loads(encode_json(self._values[name]))

    def kept_verdicts(self, rubric: Iterable[RubricItem]) -> dict[str, Graded]:
        """The results of the items that can no longer be graded."""
        gone = [item for item in rubric if self._is_gone and item.name in self._readers]
        return {item.name: Graded(self._kept(item), None) for item in gone}

    def save(self, items: Iterable[ItemResult]) -> None:
        if self.is_used and not self._is_gone:
            verdicts = [item for item in items if item.name in self._readers]
            write_json(self._folder.own_state, _Saved(self._values, verdicts).to_json())

    def _kept(self, item: RubricItem) -> ItemResult:
        if first := self._verdicts.get(item.name):
            return replace(first, kind=item.kind, weight=item.weight)
        problem = "It reads state that was not saved, and has no first verdict. Use --claw-resume."
        return ItemResult(item.name, item.kind, item.weight, "errored", None, message=problem)
