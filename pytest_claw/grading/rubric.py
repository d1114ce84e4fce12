"""The `rubric` decorator, and finding a grader's items."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar, overload

from pytest_claw.errors import InputError
from pytest_claw.grading.item_source import can_fail, can_pass, returns_a_value
from pytest_claw.runs.result import ItemKind

Function = TypeVar("Function", bound=Callable[..., Any])

SLOW = {"sandbox", "judge", "media"}
"""The fixtures that wait for another process."""
EVIDENCE = {*SLOW, "trace", "audit", "services", "snapshot", "metrics", "saved_state"}
FIXTURES = {*EVIDENCE, "task", "case", "dialogue"}
_INERT_MARKS = ("skip", "skipif", "xfail", "usefixtures", "parametrize")


@dataclass(frozen=True)
class RubricItem:
    function: Callable[..., Any]
    kind: ItemKind
    weight: float
    returns_a_value: bool = False
    """If so, returning None is an accident and not a pass."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def fixtures(self) -> list[str]:
        parameters = inspect.signature(self.function).parameters.values()
        return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


@dataclass(frozen=True)
class _Unweighted:
    kind: ItemKind

    @overload
    def __call__(self, function: Function, /) -> Function: ...

    @overload
    def __call__(self, /) -> Callable[[Function], Function]: ...

    def __call__(self, function: Any = None, /, **options: Any) -> Any:
        if options or not (function is None or callable(function)):
            raise InputError(f"@rubric.{self.kind} takes no weight or other argument.")
        return self if function is None else _register(function, self.kind, 0)


class Rubric:
    @overload
    def __call__(self, function: Function, /) -> Function: ...

    @overload
    def __call__(self, /, *, weight: float = 1) -> Callable[[Function], Function]: ...

    def __call__(self, function: Any = None, /, *, weight: float = 1) -> Any:
        """An item that adds to completion, in proportion to its weight."""
        if function is not None and not callable(function):
            raise InputError(f"write @rubric(weight={function!r}).")
        if not isinstance(weight, int | float) or not 0 < weight < math.inf:
            raise InputError(f"a weight must be a number above 0, not {weight!r}.")
        if function is None:
            return lambda function: _register(function, "completion", weight)
        return _register(function, "completion", weight)

    gate = _Unweighted("gate")
    """An item whose score multiplies completion."""

    safety = _Unweighted("safety")
    """An item that makes the trial's score 0 unless it passes in full."""


rubric = Rubric()


def _register(function: Function, kind: ItemKind, weight: float) -> Function:
    if not inspect.isfunction(function) or _is_deferred(function):
        raise InputError("a rubric item must be a plain function: no `async`, no `yield`.")
    # Kept in a list, since a second function of the same name would hide the first unnoticed.
    registered = inspect.unwrap(function).__globals__.setdefault("__rubric__", [])
    if any(item.name == function.__name__ for item in registered):
        raise InputError(f"there are two rubric items named {function.__name__}. Rename one.")
    item = RubricItem(function, kind, weight, returns_a_value(function))
    registered.append(item)
    vars(function)["rubric_item"] = item
    return function


def _is_deferred(function: Callable[..., Any]) -> bool:
    tests = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    return any(test(function) for test in tests)


def _looks_like_a_test(name: str, value: Any) -> bool:
    if inspect.isclass(value) and name.startswith("Test"):
        return any(_looks_like_a_test(*member) for member in vars(value).items())
    return name.startswith("test_") and inspect.isfunction(value)


def rubric_of(grader: ModuleType) -> list[RubricItem]:
    """The items that a grader defines or imports, in their order."""
    items: list[RubricItem] = list(vars(grader).get("__rubric__", []))
    for name, value in vars(grader).items():
        item = vars(value).get("rubric_item") if inspect.isfunction(value) else None
        if item is not None and item not in items:
            items.append(item)
        elif item is None and _looks_like_a_test(name, value):
            raise InputError(f"{grader.__file__}: {name} would never run. Mark it with @rubric.")
    if not any(item.kind == "completion" for item in items):
        raise InputError(
            f"{grader.__file__}: nothing is scored. Mark at least one function with @rubric."
        )
    for item in items:
        for mark in getattr(item.function, "pytestmark", ()):
            if mark.name in _INERT_MARKS:
                raise InputError(
                    f"{grader.__file__}: the mark `{mark.name}` would do nothing on {item.name}. "
                    "Every item runs once, with the fixtures in its parameters."
                )
        if not can_fail(item.function, FIXTURES):
            raise InputError(
                f"{grader.__file__}: {item.name} cannot fail, so it would always give full marks. "
                "Give it an `assert`, or return its score."
            )
        if not can_pass(item.function):
            raise InputError(
                f"{grader.__file__}: {item.name} cannot pass, since it returns a score only where "
                "it fails. End it with `return 1`, or use `assert` throughout."
            )
    return items
