"""Runs the scripts of a task's world.py. Only the agent's calls move them on, never a clock."""

import inspect
import traceback
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import ClawError, InputError, ServiceError, TaskError
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.values import strict_copy
from pytest_claw.gateway.world import Moment, Shared, Wait, World
from pytest_claw.user_code import import_file

WORLD_FILE = "world.py"

Running = Coroutine[Any, Any, object]
Script = Callable[[World], Running]


def scripts_of(folder: Path) -> dict[str, Script]:
    """The public `async def` functions of a task's world.py. A helper of that name has none."""
    path = folder / WORLD_FILE
    if not path.is_file():
        return {}
    module = import_file(path)
    scripts = {
        name: value
        for name, value in vars(module).items()
        if inspect.iscoroutinefunction(value)
        and value.__module__ == module.__name__
        and not name.startswith("_")
    }
    for name, script in scripts.items():
        if len(inspect.signature(script).parameters) != 1:
            raise InputError(f"{path}: {name} must take only `world`. Name a helper _{name}.")
    return scripts


class WorldScripts:
    """One trial's scripts. Raises ServiceError if one has a mistake that no agent can cause."""

    def __init__(self, scripts: Mapping[str, Script], shared: Shared, seed: str) -> None:
        self.doubts: list[str] = []
        """The scripts that ended with an exception, which the agent's data may have caused."""
        self.shared = shared
        self._waiting: dict[str, tuple[Running, Wait]] = {}
        for name, script in scripts.items():
            self._resume(name, script(World(name, shared, seed)), None)

    def around(self, attempt: Call, service: Any, dispatch: Callable[[Any, Call], Call]) -> Call:
        """Makes the call between the scripts' turns, and returns it as it is audited."""
        shared = self.shared
        shared.reply = None
        self.wake("before", attempt)
        if shared.reply:
            call = replace(attempt, status=shared.reply.status, response=shared.reply.body)
        else:
            call = dispatch(shared.old_copies.get(attempt.tool, service), attempt)
            if call.ok:
                self.wake("after", call)
            if shared.reply:
                told = {"status": shared.reply.status, "response": shared.reply.body}
                call = replace(call, told=told)
        events, shared.events = shared.events, {}
        return replace(call, events=events)

    def begin_turn(self, number: int) -> dict[str, str]:
        """Returns what the scripts that waited for this turn of the user's did."""
        self.shared.turn = number
        self.wake("turn")
        events, self.shared.events = self.shared.events, {}
        return events

    def wake(self, moment: Moment, call: Call | None = None) -> None:
        self.shared.moment = moment
        for name, (running, wait) in list(self._waiting.items()):
            if wait.matches(moment, call):
                self._resume(name, running, call and _copy_of(call))

    def _resume(self, name: str, running: Running, call: Call | None) -> None:
        try:
            wait = running.send(call)
            if not isinstance(wait, Wait):
                raise TaskError("a script can wait only for its `world`.")
            self._waiting[name] = running, wait
        except StopIteration:
            self._waiting.pop(name, None)
        except (Exception, SystemExit) as error:
            self._waiting.pop(name, None)
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if Path(frame.filename).name == WORLD_FILE]
            where = ", line ".join([WORLD_FILE, *map(str, lines[-1:])])
            cause = error if isinstance(error, ClawError) else f"{type(error).__name__}: {error}"
            problem = f"{where}: the script {name} failed: {cause}"
            # Before the first call, nothing of the agent's can have caused it.
            if not self.shared.moment or blame_for_raising(error) is Blame.OTHER:
                raise ServiceError(problem) from None
            self.doubts.append(problem)


def _copy_of(call: Call) -> Call:
    return replace(call, args=strict_copy(call.args), response=strict_copy(call.response))
