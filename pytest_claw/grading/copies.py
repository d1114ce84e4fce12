"""Copies of the evidence, so that what one rubric item changes no other item sees."""

import copy
from collections import Counter, defaultdict
from dataclasses import is_dataclass
from typing import Any

_CONTAINERS = {dict, list, set, defaultdict, Counter}


class Copies:
    """One per item. Each object is copied once, so the item finds the same one by any route."""

    def __init__(self) -> None:
        self._made: dict[int, tuple[Any, Any]] = {}
        self._shallow: list[Any] = []

    def of(self, value: Any) -> Any:
        """Copies containers and dataclasses. Other objects, such as an open page, stay shared."""
        root = self._begin(value)
        # No recursion, since an agent chooses how deeply its arguments and files are nested.
        while self._shallow:
            made = self._shallow.pop()
            if isinstance(made, list):
                made[:] = map(self._begin, made)
            elif fields := made if isinstance(made, dict) else getattr(made, "__dict__", None):
                for key in list(fields):
                    fields[key] = self._begin(fields[key])
        return root

    def _begin(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value) is tuple:
            return tuple(map(self._begin, value))
        if type(value) not in _CONTAINERS and not is_dataclass(type(value)):
            return value
        if id(value) not in self._made:
            # The original is kept too, or another object could get its id.
            self._made[id(value)] = value, copy.copy(value)
            self._shallow.append(self._made[id(value)][1])
        return self._made[id(value)][1]
