"""Decides which service calls get an injected fault."""

import hashlib
import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_claw.toolspec import ToolReply

RATE_LIMIT_SHARE = 0.35
SERVER_ERROR_SHARE = 0.35
"""Of all faults. The rest are delays."""
MIN_DELAY, MAX_DELAY = 2.0, 4.0


@dataclass(frozen=True)
class Fault:
    """An `error` in place of the reply, or a `delay` before it, or neither."""

    error: ToolReply | None = None
    delay: float = 0.0


@dataclass(frozen=True)
class FaultPlan:
    rate: float = 0.0
    seed: int = 0
    task: str = ""
    trial: int = 0
    bodies: Mapping[int, Any] = field(default_factory=dict)
    """What the errors say in place of our own words, by status."""
    exempt: Collection[str] = ()

    def fault(self, tool: str, earlier_calls: int) -> Fault:
        """The fault, if any, for a tool's next call.

        Calls are counted by tool, so the order of calls to different tools does not matter.
        The rate is not hashed, so in a sweep a higher rate adds faults to those of a lower one.
        """
        if not self.rate or tool in self.exempt:
            return Fault()
        key = ascii((self.seed, self.task, self.trial, tool, earlier_calls)).encode()
        digest = hashlib.sha256(key).digest()
        # Three independent draws from 0 to 1.
        hit, kind, length = (n / 2**32 for n in struct.unpack_from(">3I", digest))
        if hit >= self.rate:
            return Fault()
        if kind < RATE_LIMIT_SHARE:
            return self._error(429, "Too many requests.")
        if kind < RATE_LIMIT_SHARE + SERVER_ERROR_SHARE:
            return self._error(500, "Internal server error.")
        return Fault(delay=round(MIN_DELAY + length * (MAX_DELAY - MIN_DELAY), 2))

    def _error(self, status: int, message: str) -> Fault:
        return Fault(ToolReply(self.bodies.get(status, {"error": message}), status))
