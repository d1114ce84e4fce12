"""When a request may start: an alias's own limits, and the run's stop flag, budget and back-off."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_claw.control import RunControl
from pytest_claw.errors import InputError
from pytest_claw.models.spec import ModelSpec


class Admission:
    """Holds this process to its share of limits that `workers` processes have in common."""

    def __init__(self, spec: ModelSpec, control: RunControl, workers: int = 1) -> None:
        workers = max(workers, 1)
        if spec.concurrency and spec.concurrency < workers:
            raise InputError(
                f"{spec.label} allows a `concurrency` of {spec.concurrency}, too little to share "
                f"among {workers} workers. Raise it in claw.yaml, or use -n {spec.concurrency}."
            )
        self._control = control
        self._endpoint = spec.endpoint
        share = int(spec.concurrency // workers) if spec.concurrency else None
        self._slots = threading.Semaphore(share) if share else None
        self._spacing = 60 * workers / spec.rpm if spec.rpm else 0.0
        self._spacing_lock = threading.Lock()
        self._next_start = 0.0

    @contextmanager
    def request(self) -> Iterator[None]:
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
