"""Lets local workers use the controller's litellm, which takes seconds and 200 MB to load.

Calls travel on xdist's own pipes, so no other process can make one or see a key. They are pickled,
which is why remote workers get no such channel.
"""

import hashlib
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from pytest_claw.errors import ProviderError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_SET_FOR_WORKERS = ("PYTEST_", "PYTHON", "LINES", "COLUMNS")
"""How the names of the variables begin that xdist and readline set."""

_controllers: dict[str, Any] = {}
"""In a local worker: execnet's channel, under the controller's `environment()`."""


def environment() -> str:
    """A digest of what decides litellm's version, keys and addresses."""
    names = sorted(name for name in os.environ if not name.startswith(_SET_FOR_WORKERS))
    facts = [sys.prefix, *(f"{name}={os.environ[name]}" for name in names)]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def connect(channel: Any, controllers_environment: str) -> None:
    _controllers[controllers_environment] = channel


def shared(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Runs a function that needs litellm in the controller, if it would do the same there.

    It might not once the worker has changed a variable, or imported litellm to set it up.
    """

    @wraps(function)
    def anywhere(*args: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        channel = _controllers.get(environment()) if _controllers else None
        if channel is None or "litellm" in sys.modules:
            return function(*args, **options)
        result: _Result = _ask(channel, pickle.dumps((anywhere, args, options)))
        return result

    return anywhere


def _ask(channel: Any, call: bytes) -> Any:
    try:
        answers = channel.gateway.newchannel()
        channel.send((answers, call))
        result, error = pickle.loads(answers.receive())
    except (OSError, EOFError):
        raise ProviderError("The run's controller has gone.") from None
    if error:
        raise error
    return result


def serve(channel: Any) -> None:
    """Answers one worker's calls, each on a thread of its own."""
    channel.setcallback(
        lambda sent: threading.Thread(target=_answer, args=sent, daemon=True).start()
    )


def _answer(answers: Any, call: bytes) -> None:
    try:
        function, args, options = pickle.loads(call)
        answer = pickle.dumps((function(*args, **options), None))
    except Exception as error:
        # To unpickle one of litellm's errors, the worker would import litellm.
        is_ours = type(error).__module__.startswith("pytest_claw.")
        answer = pickle.dumps((None, error if is_ours else ValueError(repr(error))))
    with suppress(OSError):  # That worker has gone.
        answers.send(answer)
