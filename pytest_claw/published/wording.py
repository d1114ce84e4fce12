"""Has a published task ask the agent and the user what its own harness asks them."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from pytest_claw.published import prompts
from pytest_claw.published.declarations import declared_tools
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.grading import transcript
from pytest_claw.published.suites import Checkout
from pytest_claw.published.user import PublishedUser
from pytest_claw.task.contents import fingerprint
from pytest_claw.trial.wording import Wording


def dialogue_instructions(task: PublishedTask) -> str:
    return str(task.written["user_agent"].get("system_prompt_suffix", "")) if task.user else ""


def published_wording(task: PublishedTask, definition: Any, workspace: dict[str, Path]) -> Wording:
    """`definition` is the task as the checkout's TaskDefinition."""
    checkout, declared = task.checkout, declared_tools(task)
    extra = [spec for spec in prompts.sandbox_tools(checkout) if spec.name not in declared]
    parts = [prompts.system_prompt(checkout, definition), dialogue_instructions(task)]
    present = [name for name in task.attachments if workspace.get(name, Path()).is_file()]
    opening, _ = transcript.opening_of(
        task, {name: workspace[name].read_bytes() for name in present}
    )
    user = None
    if task.user:
        user = partial(PublishedUser, task.user, opening, prompts.user_requests(checkout))
    return Wording(
        source=_source(checkout),
        system_prompt="\n\n".join(filter(None, parts)),
        opening="\n".join(block["text"] for block in opening),
        tools=[*declared.values(), *extra],
        fault_bodies=prompts.fault_bodies(checkout) if task.listed("services") else {},
        shows_status=False,
        user=user,
    )


@cache
def _source(checkout: Checkout) -> str:
    digest = fingerprint(None, {file.name: file for file in prompts.sources(checkout)})
    return f"the published harness's ({digest[:8]})"
