"""How a trial opens. It is the same for every model."""

from pytest_claw.agents.attachments import attachment_parts
from pytest_claw.evidence.trace import Message
from pytest_claw.trial.runtime import TrialRuntime

_WORKSPACE = "Your working directory is /workspace, where any files for the job are. "
_ROLE = (
    "You are an assistant who gets work done for the user with the tools provided. "
    f"{_WORKSPACE}Reply in the user's language."
)
_ALONE = (
    "The user cannot answer questions. A reply without a tool call ends your work, "
    "so make that reply your full answer."
)
_IN_DIALOGUE = "A reply without a tool call goes to the user, who may answer it."


def system_prompt(runtime: TrialRuntime) -> str:
    today, wording = runtime.turns.today, runtime.loaded.wording
    may_answer = runtime.user or not all(turn.new_session for turn in runtime.task.then)
    parts = [
        _ROLE.replace(_WORKSPACE, "") if runtime.task.system_tools == [] else _ROLE,
        _IN_DIALOGUE if may_answer else _ALONE,
        f"Today is {today:%A}, {today}." if today else "",
        wording.instructions,
    ]
    return wording.system_prompt or "\n".join(part for part in parts if part)


def opening_message(runtime: TrialRuntime) -> Message:
    if runtime.turns.session > 1:
        return {"role": "user", "content": runtime.turns.prompt}
    text = runtime.loaded.wording.opening
    parts = attachment_parts(runtime)
    if text:
        parts = [part for part in parts if part["type"] == "image"]
    text = text or runtime.task.prompt
    return {"role": "user", "content": [{"type": "text", "text": text}, *parts] if parts else text}
