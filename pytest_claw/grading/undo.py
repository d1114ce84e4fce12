"""Undoes a rubric item's changes to the evidence, so that no other item sees them.

Undoing is cheaper than copying the evidence for each item, and keeps object identity.
"""

from collections.abc import Iterable
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import Any

_SCALARS = {str, int, float, bool, type(None)}


class UndoLog:
    """Saves each container's contents when it is first added, to restore later. One per trial."""

    def __init__(self, exempt: Iterable[Any] = ()) -> None:
        # Keeping the objects alive stops their ids from being reused.
        self._seen = {id(value): value for value in exempt}
        self._live: list[Any] = []
        self._saved: list[Any] = []

    def add(self, value: Any) -> None:
        """Saves `value` and the containers and records in it. Other objects are left alone."""
        # No recursion, since an agent chooses how deeply its arguments and files are nested.
        pending = [value]
        for each in pending:
            if type(each) in _SCALARS or id(each) in self._seen:
                continue
            self._seen[id(each)] = each
            if isinstance(each, dict | list | set):
                self._live.append(each)
                self._saved.append(saved := _contents(each))
                pending += saved.values() if isinstance(saved, dict) else saved
            elif isinstance(each, tuple):
                pending += each
            elif isinstance(each, SimpleNamespace) or is_dataclass(type(each)):
                pending.append(getattr(each, "__dict__", None))

    def restore(self) -> None:
        if _unchanged(self._live, self._saved):
            return
        for live, saved in zip(self._live, self._saved, strict=True):
            if _unchanged(live, saved):
                continue
            live.clear()
            if isinstance(live, dict):
                for key in saved:  # A Counter's `update` would add.
                    live[key] = saved[key]
            else:
                (live.extend if isinstance(live, list) else live.update)(saved)


def _contents(container: dict[Any, Any] | list[Any] | set[Any]) -> Any:
    if isinstance(container, dict):
        return dict(container)
    return list(container) if isinstance(container, list) else set(container)


def _unchanged(live: Any, saved: Any) -> bool:
    """Compares a container with its saved copy. It is quick, as `==` skips identical items."""
    try:
        return bool(live == saved)
    except KeyboardInterrupt:
        raise
    except BaseException:  # An array or a verdict that an item added may raise on `==`.
        return False
