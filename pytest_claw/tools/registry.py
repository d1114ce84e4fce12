"""The system tools that an agent with a workspace gets."""

from collections.abc import Sequence

from pytest_claw.errors import InputError, suggest
from pytest_claw.tools.base import SystemTool
from pytest_claw.tools.media import browser_screenshot, download, read_media
from pytest_claw.tools.search import glob, grep
from pytest_claw.tools.shell import bash
from pytest_claw.tools.text_files import edit, read, write

WORKSPACE_TOOLS: tuple[SystemTool, ...] = (
    *(bash, read, write, edit, glob, grep),
    *(read_media, browser_screenshot, download),
)


def system_tools(names: Sequence[str] | None) -> tuple[SystemTool, ...]:
    """The tools with these names, in any letter case. All of them for None."""
    if names is None:
        return WORKSPACE_TOOLS
    known = {tool.spec.name.lower(): tool.spec.name for tool in WORKSPACE_TOOLS}
    for name in names:
        if name.lower() not in known:
            raise InputError(f"there is no tool {name!r}. {suggest(name, known.values())}")
    wanted = {known[name.lower()] for name in names}
    return tuple(tool for tool in WORKSPACE_TOOLS if tool.spec.name in wanted)
