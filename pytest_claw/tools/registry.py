"""The system tools that an agent with a workspace gets."""

from pytest_claw.tools.base import SystemTool
from pytest_claw.tools.media import browser_screenshot, download, read_media
from pytest_claw.tools.search import glob, grep
from pytest_claw.tools.shell import bash
from pytest_claw.tools.text_files import edit, read, write

WORKSPACE_TOOLS: tuple[SystemTool, ...] = (
    *(bash, read, write, edit, glob, grep),
    *(read_media, browser_screenshot, download),
)
