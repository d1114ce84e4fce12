"""Ways to run a published task without something that it declares. Each gives its label too."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from pytest_claw.published.declarations import declarations_of
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.suites import LIVE

_IGNORED_BY_GIT = ("*.log", ".env.*")


def without_web_tools(task: PublishedTask) -> tuple[PublishedTask, str]:
    """A dialogue is graded on what is said, so it can do without search. Other tasks cannot."""
    web = [each for each in declarations_of(task) if each.uses_live_web]
    if not (task.user and web):
        return task, ""
    services, tools = {each.name for each in web}, {name for each in web for name in each.routes}
    kept = {
        "services": [each for each in task.listed("services") if each["name"] not in services],
        "tools": [each for each in task.listed("tools") if each["name"] not in tools],
        "tool_endpoints": [e for e in task.listed("tool_endpoints") if e["tool_name"] not in tools],
    }
    return replace(task, written=task.written | kept), "without web tools"


def without_ignored_files(
    task: PublishedTask, workspace: dict[str, Path]
) -> tuple[dict[str, Path], str]:
    """Live's `.gitignore` kept some files out of the suite, and its harness runs without them."""
    kept = {
        name: path
        for name, path in workspace.items()
        if path.exists() or not any(map(PurePosixPath(name).match, _IGNORED_BY_GIT))
    }
    if task.checkout.suite != LIVE or kept == workspace:
        return workspace, ""
    return kept, "without the log and .env files that the suite's repository lacks"
