"""Whether a task's trials are expected to use a sandbox. A run in which none is needs none."""

from collections.abc import Collection, Mapping

from pytest_claw.agents.registry import LoadedAgent
from pytest_claw.errors import InputError
from pytest_claw.media.kinds import kind_of_name
from pytest_claw.trial.loaded import LoadedTask


class NeedsSandbox(InputError):
    """No sandbox works on this machine, and a selected task needs one."""


def why_sandbox(
    loaded: LoadedTask, fixtures: Collection[str], agents: Mapping[str, LoadedAgent]
) -> str | None:
    """`fixtures` are the grader's, and `agents` is empty in a regrade."""
    task, has_tools = loaded.task, bool(loaded.system_tools)
    if used := next((name for name in ("sandbox", "media") if name in fixtures), None):
        return f"its grader uses `{used}`"
    if task.requires or task.image:
        return "it names programs or an image"
    if command_line := next((name for name, agent in agents.items() if agent.check), None):
        return f"the agent {command_line} runs in it"
    if agents and any(kind_of_name(name) in ("image", "pdf") for name in task.attachments):
        return "its attachments are decoded there"
    if agents and has_tools and (loaded.workspace or not loaded.service_tools):
        return "its work is in the workspace"
    if "builtin" in agents and has_tools:
        return "the model gets Bash and the like. For services alone, write `system_tools: false`"
    return None
