"""Our system tools, under the names and parameters that each suite's tasks expect."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.suites import LIVE
from pytest_claw.tools.base import SystemTool, ToolContext, system_tool
from pytest_claw.tools.media import browser_screenshot, download, read_media
from pytest_claw.tools.search import glob, grep
from pytest_claw.tools.shell import bash
from pytest_claw.tools.text_files import FilePath, edit, read, write
from pytest_claw.toolspec import ToolReply, ToolSpec

_BASH_MILLISECONDS = 30_000
"""How long the published sandbox waits for a command that names no limit."""


@system_tool("sandbox_shell_exec")
def _shell_exec(
    context: ToolContext, command: str, timeout_seconds: Annotated[int, {"minimum": 1}] = 30
) -> ToolReply:
    """Runs a bash command in /workspace, and gives its exit code and output."""
    return bash.run(context, {"command": command, "timeout": timeout_seconds * 1000})


@system_tool("sandbox_file_read")
def _file_read(context: ToolContext, path: FilePath) -> ToolReply:
    """Reads a text file."""
    reply = read.run(context, {"file_path": path, "limit": 10**9})
    if "truncated" in reply.body:
        return ToolReply(reply.body | {"truncated": "Use sandbox_shell_exec for the rest."})
    return replace(reply, images=())


@system_tool("sandbox_file_write")
def _file_write(context: ToolContext, path: FilePath, content: str) -> ToolReply:
    """Creates or replaces a text file, and creates its folders."""
    return write.run(context, {"file_path": path, "content": content})


@system_tool("sandbox_browser_screenshot")
def _describe_page(context: ToolContext, url: str) -> ToolReply:
    """Opens a page in a browser, and gives its title and text."""
    reply = browser_screenshot.run(context, {"url": url, "frame_count": 1})
    if reply.status >= 400:
        return reply
    return ToolReply({"url": url, "title": reply.body["title"], "body_text": reply.body["text"]})


_LIVE = (_shell_exec, _file_read, _file_write, _describe_page)
_CLAW_EVAL = (bash, read, write, edit, glob, grep, browser_screenshot, read_media, download)


def system_tools(task: PublishedTask, offered: Sequence[ToolSpec]) -> list[SystemTool]:
    """Our tools, each under the schema of its name in `offered`, if there is one."""
    specs = {spec.name: spec for spec in offered}
    return [
        _as_declared(tool, specs[tool.spec.name]) if tool.spec.name in specs else tool
        for tool in (_LIVE if task.checkout.suite == LIVE else _CLAW_EVAL)
    ]


def _as_declared(tool: SystemTool, spec: ToolSpec) -> SystemTool:
    """Offers one of our tools under the schema that the task or its harness declares for it."""

    def run(context: ToolContext, args: dict[str, Any]) -> ToolReply:
        known = tool.spec.parameters["properties"]
        ours = {"timeout": _BASH_MILLISECONDS} if "timeout" in known else {}
        ours |= {name: value for name, value in args.items() if name in known}
        if "timeout" in known and isinstance(args.get("timeout_seconds"), int | float):
            ours["timeout"] = round(args["timeout_seconds"] * 1000)
        objection = tool.spec.argument_error(ours)
        return ToolReply.error(422, objection) if objection else tool.run(context, ours)

    return SystemTool(spec, run)
