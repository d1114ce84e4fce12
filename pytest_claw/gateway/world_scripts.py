"""Runs the scripts of a task's world.py. Only the agent's calls move them on, never a clock."""

import ast
import inspect
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import ClawError, InputError, ServiceError, TaskError
from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.service import Instance
from pytest_claw.gateway.values import strict_copy
from pytest_claw.gateway.world import BadValue, Moment, Running, Shared, Wait, World
from pytest_claw.user_code import import_file

WORLD_FILE = "world.py"

Script = Callable[[World], Running]

_WAIT = re.compile(r"\bworld\.(before|after|turn)\(")
_UNSEEN = {"error": "A script answered this call, and the service never saw it."}


def load_scripts(folder: Path) -> Callable[[], dict[str, Script]] | None:
    """None if the task has no world.py, or one without scripts.

    Each call of the result runs the file anew, so that trials do not share its global variables.
    """
    path = folder / WORLD_FILE
    if not path.is_file():
        return None
    module = import_file(path)
    scripts = _scripts_in(vars(module))
    for name, script in scripts.items():
        if len(inspect.signature(script).parameters) != 1:
            raise InputError(f"{path}: {name} must take only `world`. Name a helper _{name}.")
    tree = ast.parse(path.read_bytes(), path)
    for name in _scripts_without_async(tree):
        raise InputError(f"{path}: nothing would run {name}. A script is an `async def`.")
    code = compile(tree, path, "exec", dont_inherit=True)
    blank = {name: vars(module)[name] for name in ("__name__", "__package__", "__file__")}

    def fresh_scripts() -> dict[str, Script]:
        exec(code, namespace := dict(blank))
        return _scripts_in(namespace)

    return fresh_scripts if scripts else None


def _scripts_in(namespace: dict[str, Any]) -> dict[str, Script]:
    """The public `async def` functions that a module defines."""
    return {
        name: value
        for name, value in namespace.items()
        if inspect.iscoroutinefunction(value)
        and value.__module__ == namespace["__name__"]
        and not name.startswith("_")
    }


def _scripts_without_async(tree: ast.Module) -> Iterator[str]:
    """The plain functions that mean to wait for the world, and that no script uses as a helper."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name) if name not in used and _WAIT.search(ast.unparse(node)):
                yield name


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
        self.wake("before", attempt)
        if reply := shared.reply:
            # Whatever the agent is told, the audit log must show no success.
            status, response = (503, _UNSEEN) if reply.status < 400 else (reply.status, reply.body)
            call = with_effect(replace(attempt, status=status, response=response), service)
        else:
            old = (lag[attempt.tool] for lag in shared.lags if attempt.tool in lag)
            call = with_effect(dispatch(next(old, service), attempt), service)
            if call.ok:
                self.wake("after", call)
        told = shared.reply and {"status": shared.reply.status, "response": shared.reply.body}
        events, shared.events, shared.reply, shared.is_fault = shared.events, {}, None, False
        return replace(call, events=events, told=told)

    def begin_turn(self, number: int) -> dict[str, str]:
        """Returns what the scripts that waited for this turn of the user's did."""
        for lag in self.shared.lags:
            for tool, old in lag.items():
                old.today = self.shared.owners[tool].today
        self.shared.turn = number
        self.wake("turn")
        events, self.shared.events = self.shared.events, {}
        return events

    def wake(self, moment: Moment, call: Call | None = None) -> None:
        self.shared.moment = moment
        for name, (running, wait) in list(self._waiting.items()):
            if wait.matches(moment, call) and not self.shared.is_fault:
                self._resume(name, running, call and _copy_of(call))

    def _resume(self, name: str, running: Running, call: Call | None) -> None:
        try:
            try:
                wait = running.send(call)
            finally:
                self.shared.refuse_unawaited()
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
            is_ours = isinstance(error, ClawError | BadValue)
            cause = error if is_ours else f"{type(error).__name__}: {error}"
            problem = f"{where}: the script {name} failed: {cause}"
            # Before the first call, nothing of the agent's can have caused it.
            if not self.shared.moment or _is_authors(error):
                raise ServiceError(problem) from None
            self.doubts.append(problem)


def with_effect(call: Call, service: Any) -> Call:
    """Notes what the call does now. A script may change the records that this depends on."""
    if isinstance(service, Instance) and callable(declared := service.effects.get(call.tool)):
        with suppress(Exception):  # Grading then tries again, and reports it.
            return replace(call, effect=declared(call, service.state))
    return call


def _is_authors(error: BaseException) -> bool:
    """A bad value is the author's if it stands in the script. Otherwise it may be the agent's."""
    if not isinstance(error, BadValue):
        return blame_for_raising(error) is Blame.OTHER
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    own = (f for f in frames if not str(f.f_globals.get("__name__")).startswith("pytest_claw."))
    return bool(error.value) and any(
        error.value in (*frame.f_code.co_consts, *map(frame.f_globals.get, frame.f_code.co_names))
        for frame in own
    )


def _copy_of(call: Call) -> Call:
    return replace(call, args=strict_copy(call.args), response=strict_copy(call.response))
