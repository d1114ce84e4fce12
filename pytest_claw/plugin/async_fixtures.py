"""Finds the event loop of a trial's async fixtures, so that an async agent can run on it too.

pytest-asyncio or anyio runs the fixtures. What they made, such as a pool, works only on that loop.
"""

import inspect
import sys
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import aclosing, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, cast

import pytest

from pytest_claw.plugin import internals

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


@pytest.fixture(scope="session")
def anyio_backend() -> str:
    """In place of anyio's own, which has a parameter that trials lack."""
    return "asyncio"


@pytest.fixture
async def claw_anyio_loop(anyio_backend: object) -> AsyncIterator[None]:
    """Keeps anyio's loop open. Without it, a fixture that returns would take the loop with it."""
    yield  # noqa: PT022


def async_definitions(names: Iterable[str], node: pytest.Collector) -> internals.Definitions:
    found = (each for name in names for each in internals.definitions(name, node))
    return [each for each in found if _is_async(each.func)]


def prepare(definitions: internals.Definitions, node: pytest.Collector) -> list[str]:
    """Has the fixtures note their loop. Returns the fixtures to set up before them."""
    for each in definitions:
        if not hasattr(each.func, "claw_loop"):
            cast(Any, each).func = _noting_loop(each.func)
    backends = internals.definitions("anyio_backend", node)
    if not backends or all(_is_for_pytest_asyncio(each.func, node.config) for each in definitions):
        return []
    own_backend = backends[-1].params is None
    holder = type("Fixtures", (), {"claw_anyio_loop": claw_anyio_loop})
    internals.register_fixtures(cast(Any, holder) if own_backend else sys.modules[__name__], node)
    return ["anyio_backend", "claw_anyio_loop"]


def loop_of(definitions: internals.Definitions) -> "AbstractEventLoop | None":
    """The open loop of the first of these fixtures that has one."""
    loops = (getattr(each.func, "claw_loop", None) for each in definitions)
    return next((loop for loop in loops if loop and not loop.is_closed()), None)


def _is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _is_for_pytest_asyncio(function: Callable[..., Any], config: pytest.Config) -> bool:
    if not config.pluginmanager.hasplugin("asyncio"):
        return False
    mode = config.getoption("asyncio_mode") or config.getini("asyncio_mode")
    return bool(mode == "auto" or getattr(function, "_force_asyncio_fixture", False))


def _noting_loop(function: Callable[..., Any]) -> Callable[..., Any]:
    import asyncio

    def note() -> None:
        with suppress(RuntimeError):  # Under trio there is none.
            noting.claw_loop = asyncio.get_running_loop()

    async def returning(*args: Any, **kwargs: Any) -> Any:
        note()
        return await function(*args, **kwargs)

    async def yielding(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        note()
        async with aclosing(function(*args, **kwargs)) as values:
            async for value in values:
                yield value

    noting: Any = yielding if inspect.isasyncgenfunction(function) else returning
    wraps(function)(noting).claw_loop = None  # type: ignore[attr-defined]
    return cast(Callable[..., Any], noting)
