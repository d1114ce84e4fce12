"""Runs calls of an async program against a backend, with seeded crashes, pauses and timeouts.

This file is also sent to the sandbox and run there, so it imports only the standard library.
"""

import base64
import json
import marshal
import os
import random
import sys
import types
import zlib
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

MAX_REQUESTS = 2000
"""A call that makes more is taken to wait for ever."""

Move = list[Any]
"""What a call does next: "request", "return", "timeout" or "error", and the details."""


@dataclass(eq=False)
class Process:
    """One call of a function of the program. It is `ok` once it has returned."""

    function: str
    args: list[Any]
    ok: bool = False
    result: Any = None
    request: list[Any] = field(default_factory=list)
    """The method, args and kwargs that it waits for. Empty once it has ended."""
    requests: int = 0
    saw_timeout: bool = False
    coroutine: Any = None

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(repr, self.args))})"


Client = Generator[tuple[Any, ...], Process, None]
"""Yields a function's name and arguments, and is sent the process when that has ended."""
Advance = Callable[[Process, Any], Move]
"""Gives a process the reply to its last request, and returns its next move."""


@dataclass(eq=False)
class _Actor:
    """A client and its running process or, without a client, a request that is still on its way."""

    process: Process
    client: Client | None = None
    paused_until: int = 0


class Simulation:
    """One case. A scenario fills `backend`, starts calls, and asserts what must hold.

    `run` draws the interleaving and the faults. A race that it would seldom hit can be staged with
    `begin`, `proceed` and `time_out`.
    """

    def __init__(self, backend: Any, advance: Advance, seed: int, overlap: bool) -> None:
        self.backend = backend
        self.rng = random.Random(seed)
        self.overlap = overlap
        """If false, `run` takes one call at a time, and no request arrives late."""
        self.watch: Callable[[str], None] = lambda method: None
        """Called after each request that reaches the backend."""
        self.risky: list[str] = []
        """Methods that meet three times as many faults and pauses."""
        self._advance = advance
        self._actors: list[_Actor] = []
        self._ended = 0
        self._switch_rate = self.rng.choice([0.03, 0.15, 0.5]) if overlap else 0
        self._pause_rate = self.rng.choice([0.03, 0.08, 0.16]) if overlap else 0
        self._fault_rate = self.rng.choice([0.01, 0.05, 0.12]) if overlap else 0.1

    def begin(self, function: str, *args: Any) -> Process:
        """Starts a call, which stands still before its first request."""
        process = Process(function, list(args))
        self._reply(process, None)
        return process

    def proceed(self, process: Process, requests: int = MAX_REQUESTS, until: str = "") -> Any:
        """Serves so many requests with no fault, or stops before one for the method `until`."""
        for _ in range(requests):
            if not process.request or process.request[0] == until:
                break
            self._reply(process, self._apply(process))
        return process.result

    def alone(self, function: str, *args: Any) -> Any:
        """Runs one call to its end with no fault, while all others stand still."""
        return self.proceed(self.begin(function, *args))

    def cut_off(self, process: Process) -> None:
        """Serves a call with no fault until it ends, or kills it at the limit of requests."""
        self.proceed(process, MAX_REQUESTS - process.requests)
        if process.request:
            self._apply(process)
            process.request = []

    def time_out(self, process: Process) -> Callable[[], Any]:
        """Fails the process's next request, and returns a function that lets it arrive late."""
        late = replace(process)
        process.saw_timeout = True
        self._reply(process, TimeoutError())
        return lambda: self._apply(late)

    def run(self, *clients: Client) -> None:
        """Interleaves the clients until they are done and no request is on its way."""
        for client in clients:
            self._start_next(client, None)
        actor = None
        while self._actors:
            if actor not in self._actors or self.rng.random() < self._switch_rate:
                actor = self._choose()
            assert actor is not None
            if self._strikes(self._pause_rate, actor.process):
                # Counted in calls, so that a pause outlasts whole calls of any design.
                actor.paused_until = self._ended + self.rng.choice([1, 1, 2, 3, 5])
                actor = None
            else:
                self._step(actor)

    def _strikes(self, rate: float, process: Process) -> bool:
        is_risky = process.request and process.request[0] in self.risky
        return self.rng.random() < rate * (3 if is_risky else 1)

    def _choose(self) -> _Actor:
        due = max(self._ended, min(actor.paused_until for actor in self._actors))
        return self.rng.choice([actor for actor in self._actors if actor.paused_until <= due])

    def _start_next(self, client: Client, last: Process | None) -> None:
        with suppress(StopIteration):
            call = client.send(last) if last else next(client)
            self._actors.append(_Actor(self.begin(*call), client))

    def _step(self, actor: _Actor) -> None:
        process = actor.process
        if actor.client is None:
            self._actors.remove(actor)
            self._apply(process)
            return
        if process.request and self._strikes(self._fault_rate, process):
            self._fail(process)
        else:
            self.proceed(process, 1)
        if not process.request:
            self._actors.remove(actor)
            self._ended += 1
            self._start_next(actor.client, process)

    def _fail(self, process: Process) -> None:
        """Ends a request in a crash or a timeout, whether or not it takes effect."""
        fate = self.rng.choice(["lost", "applied", "late", "late"])
        if fate == "late" and self.overlap:
            self._actors.append(_Actor(replace(process), None, self._ended + self.rng.randrange(6)))
        elif fate != "lost":
            self._apply(process)
        if self.rng.random() < 0.4:
            process.request = []
        else:
            self.time_out(process)

    def _apply(self, process: Process) -> Any:
        method, args, kwargs = process.request
        try:
            getattr(self.backend, method)(*args, **kwargs).send(None)
        except StopIteration as done:
            reply = done.value
        except Exception as error:
            raise AssertionError(f"{process} makes a bad request, {method}: {error!r}") from None
        self.watch(method)
        return reply

    def _reply(self, process: Process, reply: Any) -> None:
        kind, value = self._advance(process, reply)
        process.request = value if kind == "request" else []
        if kind == "request":
            process.requests += 1
            assert process.requests <= MAX_REQUESTS, f"{process} does not end."
            assert not value[0].startswith("_"), f"{process} asks for {value[0]}."
        elif kind == "return":
            process.ok, process.result = True, value
        else:
            excused = kind == "timeout" and process.saw_timeout
            assert excused, f"{process} raises {value}"


def play_cases(job: dict[str, Any], advance: Advance) -> str | None:
    """Plays the job's scenario once for each seed, and describes the first that fails."""
    backend: dict[str, Any] = {}
    scenario: dict[str, Any] = {}
    exec(compile(job["backend"], "backend.py", "exec"), backend)
    exec(compile(job["scenario"], "scenario.py", "exec"), scenario)
    for number, seed in enumerate(job["seeds"], 1):
        try:
            scenario[job["play"]](Simulation(backend["Backend"](), advance, seed, job["overlap"]))
        except AssertionError as error:
            return f"Case {number}: {error}"
    return None


class _BackendProxy:
    """Stands for the backend in the program, and hands each request to the simulation."""

    def __getattr__(self, method: str) -> Any:
        @types.coroutine
        def send(move: Move) -> Generator[Move, Any, Any]:
            return (yield move)

        async def request(*args: Any, **kwargs: Any) -> Any:
            return await send(["request", [method, args, kwargs]])

        setattr(self, method, request)
        return request


class _Recorder:
    """Runs the real program, and keeps each of its moves as JSON."""

    def __init__(self, path: str) -> None:
        self.moves: list[str] = []
        self._code = compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
        self._proxy = _BackendProxy()

    def advance(self, process: Process, reply: Any) -> Move:
        try:
            text = json.dumps(self._resume(process, reply))
        except BaseException as error:
            kind = "timeout" if isinstance(error, TimeoutError) else "error"
            text = json.dumps([kind, repr(error)[:300]])
        self.moves.append(text)
        move: Move = json.loads(text)
        return move

    def _resume(self, process: Process, reply: Any) -> Move:
        if process.coroutine is None:
            # Processes share no memory, so each gets a module of its own.
            module = sys.modules["program"] = types.ModuleType("program")
            module.__file__ = self._code.co_filename
            exec(self._code, vars(module))
            process.coroutine = getattr(module, process.function)(self._proxy, *process.args)
        try:
            if isinstance(reply, TimeoutError):
                move = process.coroutine.throw(reply)
            else:
                move = process.coroutine.send(marshal.loads(marshal.dumps(reply)))
        except StopIteration as done:
            return ["return", done.value]
        if not isinstance(move, list):
            raise RuntimeError("Only the backend's methods can be awaited.")
        return move


def record(job: dict[str, Any]) -> None:
    """In the sandbox: plays the cases with the real program, and prints its moves."""
    output, sys.stdout = sys.stdout, Path(os.devnull).open("w")  # noqa: SIM115
    # The program's random ids must be the same in a regrade.
    random.seed(job["seeds"][0])
    os.urandom = vars(random)["_urandom"] = random.Random(job["seeds"][0] + 1).randbytes
    sys.path.append("/workspace")
    recorder = _Recorder(f"/workspace/{job['program']}")
    with suppress(Exception):  # The replay meets it too, and decides whose doing it is.
        play_cases(job, recorder.advance)
    moves = f"[{','.join(recorder.moves)}]".encode()
    print(base64.b64encode(zlib.compress(moves, 3)).decode(), file=output, flush=True)
