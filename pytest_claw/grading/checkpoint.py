"""Undoing what a rubric item did to the evidence, so that no other item sees it.

Copies would cost every item the size of the data, and part objects that a grader knows as one.
"""

from collections.abc import Iterable
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import Any

_SCALARS = {str, int, float, bool, type(None)}


class Checkpoint:
    """One per trial. It holds each container's contents as they were when it was first added."""

    def __init__(self, exempt: Iterable[Any] = ()) -> None:
        # The objects are kept too, or others could get their ids.
        self._seen = {id(value): value for value in exempt}
        self._live: list[Any] = []
        self._saved: list[Any] = []

    def add(self, value: Any) -> None:
        """Follows containers and plain records. Others, such as an open page, are left alone."""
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
    """Quick, since both hold the same objects, which `==` does not look into."""
    try:
        return bool(live == saved)
    except KeyboardInterrupt:
        raise
    except BaseException:  # What an item put there, an array or a verdict, may refuse.
        return False
