"""When a request may start: its server's level, an alias's limits, and the run's own rules."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Usage
from pytest_claw.models.replies.failures import Failure, Kind
from pytest_claw.models.spec import ModelSpec

_TOKENS_OF_A_DEAR_CALL = 100_000
"""The calls so far say little: conversations grow, and the next task may be a larger one."""


@dataclass
class Admitted:
    failure: Failure | None = None
    """Set by the sender, so that an overloaded server gets fewer requests."""

    @property
    def shows_overload(self) -> bool:
        kinds, failure = (Kind.RATE_LIMIT, Kind.TIMEOUT, Kind.TRANSIENT), self.failure
        return failure is not None and (failure.kind in kinds or failure.status == 500)


class Admission:
    """Holds this process to its share of limits that `workers` processes have in common."""

    def __init__(self, spec: ModelSpec, control: RunControl, workers: int = 1) -> None:
        self._workers = workers = max(workers, 1)
        if spec.concurrency and spec.concurrency < workers:
            raise InputError(
                f"{spec.label} allows a `concurrency` of {spec.concurrency}, too little to share "
                f"among {workers} workers. Raise it in claw.yaml, or use -n {spec.concurrency}."
            )
        self._control = control
        self._endpoint = spec.endpoint
        self._share = share = int(spec.concurrency // workers) if spec.concurrency else None
        self._slots = threading.Semaphore(share) if share else None
        self._spacing = 60 * workers / spec.rpm if spec.rpm else 0.0
        self._spacing_lock = threading.Lock()
        self._next_start = self._dearest_call = 0.0
        self._used = Usage()

    @contextmanager
    def request(self, timeout: float, *, in_turn: bool) -> Iterator[Admitted]:
        """A probe is not `in_turn`, or it would wait for each request before it to time out."""
        # An alias with a limit has a level of its own, or it would hold back others of its server.
        server, admitted = self if self._share else self._endpoint, Admitted()
        queue = self._control.concurrency.queue_for(server, timeout, self._share)
        queue = queue if in_turn else None
        limit = queue.enter(self._control.check) if queue else 0
        try:
            with self._within_limits():
                yield admitted
        finally:
            if queue:
                queue.leave(limit, refused=admitted.shows_overload, affordable=self._affordable())

    def spend(self, usage: Usage, *, unknown: bool) -> None:
        """A request whose cost is `unknown` counts as the dearest so far."""
        self._used += usage
        self._dearest_call = max(self._dearest_call, usage.cost)
        self._control.spend(self._dearest_call if unknown else usage.cost)

    def _affordable(self) -> float:
        """How many dear calls this process can have open without passing the budget."""
        control, used = self._control, self._used
        if control.max_cost is None or not self._dearest_call:
            return math.inf
        tokens = used.input_tokens + used.output_tokens
        dear = max(self._dearest_call, tokens and used.cost / tokens * _TOKENS_OF_A_DEAR_CALL)
        return (control.max_cost - control.spent) / self._workers / dear

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        while self._slots and not self._slots.acquire(timeout=0.25):
            self._control.check()
        try:
            self._wait_for_turn()
            yield
        finally:
            if self._slots:
                self._slots.release()

    def _wait_for_turn(self) -> None:
        if not self._spacing:
            self._control.admit(self._endpoint)
            return
        # One thread at a time, so that requests held back by a pause do not then start together.
        with self._spacing_lock:
            self._control.sleep(max(0.0, self._next_start - time.monotonic()))
            self._control.admit(self._endpoint)
            self._next_start = time.monotonic() + self._spacing
