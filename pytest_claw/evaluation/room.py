"""Whether a process may start one more trial: its servers and its machine decide."""

from functools import cached_property
from typing import TYPE_CHECKING

from pytest_claw.control import LevelChanged, RunControl

if TYPE_CHECKING:
    from pytest_claw.evaluation.machine import Machine


class Room:
    """There is always room for the least concurrency."""

    def __init__(self, control: RunControl, workers_here: int) -> None:
        self._control = control
        self._workers_here = workers_here
        self._level = 0

    def is_left(self, trials: int, with_programs: int) -> bool:
        """Beside `trials` trials, of which `with_programs` work in their sandboxes."""
        concurrency = self._control.concurrency
        level = concurrency.level
        if level != self._level and concurrency.most > concurrency.least:
            self._level = level
            self._control.announce(LevelChanged(level))
        return trials < concurrency.least or (
            trials < level and self._machine.has_room(trials, with_programs)
        )

    @cached_property
    def _machine(self) -> "Machine":
        from pytest_claw.evaluation.machine import Machine

        return Machine(self._workers_here)
