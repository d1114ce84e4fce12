"""The files that reach the model together with the prompt."""

import json

from pytest_claw.agents.pictures import Part, captioned
from pytest_claw.errors import SandboxError
from pytest_claw.evidence.events import NoteAdded
from pytest_claw.media.confined import Job, MediaError, MissingProgram, TookTooLong
from pytest_claw.media.kinds import kind_of_name
from pytest_claw.media.showing import Selection, show
from pytest_claw.trial.runtime import TrialRuntime

MAX_TEXT_BYTES = 100_000
DECODE_SECONDS = 120


def attachment_parts(runtime: TrialRuntime) -> list[Part]:
    names = runtime.task.attachments
    parts: list[Part] = []
    for name in names:
        heading = f"Attached: /workspace/{name}"
        if kind_of_name(name) in ("image", "pdf"):
            parts += _decoded(runtime, name, heading)
        else:
            parts.append(_text(heading + _quoted(runtime, name, MAX_TEXT_BYTES // len(names))))
    return parts


def _decoded(runtime: TrialRuntime, name: str, heading: str) -> list[Part]:
    try:
        with runtime.clock.paused():
            reply = show(
                Job(runtime.sandbox, runtime.sandbox.stretched(DECODE_SECONDS)), name, Selection()
            )
    except (MissingProgram, TookTooLong) as error:
        # The agent has done nothing yet, so it cannot be the cause.
        raise SandboxError(f"The attachment {name} could not be decoded. {error}.") from None
    except MediaError as error:
        runtime.record(NoteAdded(f"The attachment {name} could not be shown. {error}."))
        return [_text(f"{heading}\nIt cannot be shown. {error}.")]
    facts = {key: value for key, value in reply.body.items() if key != "images"}
    pictures = [runtime.images.add(image) for image in reply.images]
    summary = _text(f"{heading}\n{json.dumps(facts, ensure_ascii=False)}")
    return [summary, *captioned(pictures, reply.body)]


def _quoted(runtime: TrialRuntime, name: str, limit: int) -> str:
    """The content of a text file, and the size of any other."""
    source = runtime.loaded.workspace[name]
    if isinstance(source, bytes):
        content, size = source[:limit], len(source)
    else:
        with source.open("rb") as file:
            content, size = file.read(limit), source.stat().st_size
    if b"\0" in content or kind_of_name(name) == "video":
        return f" ({size:,} bytes). Open it with your tools."
    text = content.decode("utf-8-sig", "replace")
    rest = f"\nThis is the start of {size:,} bytes. Read the file for the rest." * (size > limit)
    return f"\n<attachment>\n{text}\n</attachment>{rest}"


def _text(text: str) -> Part:
    return {"type": "text", "text": text}
