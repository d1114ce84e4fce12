"""A system tool: one that the harness itself provides, as opposed to a service's."""

import errno
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate

from pytest_claw.sandbox.protocol import Sandbox
from pytest_claw.toolspec import FunctionSpec, ToolReply, ToolSpec

_STATUS_BY_ERRNO = {
    errno.ENOENT: 404,
    errno.EACCES: 403,
    errno.EROFS: 403,
    errno.EFBIG: 413,
}


@dataclass(frozen=True)
class ToolContext:
    sandbox: Sandbox
    allow: Callable[[float], float]
    """From the seconds that a command asks for to those that it may have."""


@dataclass(frozen=True)
class SystemTool:
    spec: ToolSpec
    run: Callable[[ToolContext, dict[str, Any]], ToolReply]


ToolFunction = Callable[Concatenate[ToolContext, ...], ToolReply]


def system_tool(name: str) -> Callable[[ToolFunction], SystemTool]:
    """Makes a tool of a typed function with a docstring, whose first parameter is the context.

    An OSError, as the sandbox raises for a file, becomes an error reply.
    """

    def build(function: ToolFunction) -> SystemTool:
        spec = FunctionSpec(name, function, skip=1)

        def run(context: ToolContext, args: dict[str, Any]) -> ToolReply:
            try:
                return function(context, **spec.convert(args))
            except OSError as error:
                status = _STATUS_BY_ERRNO.get(error.errno or 0, 400)
                return ToolReply.error(status, f"{str(error.filename)[:500]}: {error.strerror}.")

        return SystemTool(spec, run)

    return build
