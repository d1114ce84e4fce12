"""What the HTML report shows of one trial. All of it is untrusted, and goes in as text."""

import base64
import json
import tarfile
from contextlib import closing
from pathlib import Path
from typing import Any

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.evidence.trace import Call, TraceRecord
from pytest_claw.reporting.conversation import ToolUse, copy_image, steps_of
from pytest_claw.reporting.scores.loading import ScoredTrial

MAX_CHARACTERS = 100_000
MAX_FILES = 50
MAX_PICTURE_BYTES = 2 * 2**20
# Only these, by their first bytes: an SVG can hold a script, so it is shown as its source.
_PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}


def trial_details(trial: ScoredTrial, image_folder: Path) -> dict[str, Any]:
    def pictures(names: list[str]) -> list[str]:
        return [name for name in names if copy_image(trial.run.images, name, image_folder)]

    def exchange(each: ToolUse) -> dict[str, Any]:
        call = each.call or Call(each.tool, each.args, 0, None)
        return _call(call) | {"output": _cut(each.output or ""), "images": pictures(call.images)}

    evidence = trial.folder.evidence()
    trace = evidence[0] if evidence else trial.folder.unfinished() or TraceRecord()
    result = trial.result.to_json()
    result["items"] = [
        item
        | {"evidence": [e | {"images": pictures(e.get("images", []))} for e in item["evidence"]]}
        for item in result["items"]
    ]
    return result | {
        "threshold": trial.threshold,
        "answer": _cut(trace.answer),
        "blind_spot": trace.blind_spot,
        "steps": [
            {"role": step.role, "text": _cut(step.text), "reasoning": _cut(step.reasoning)}
            | {"images": pictures(step.images), "calls": [exchange(e) for e in step.exchanges]}
            for step in steps_of(trace)
        ],
        "audit": [
            _call(call) | {"output": _cut(call.crash or _json(call.response))}
            for call in (evidence[1].calls if evidence else ())
        ],
        "changed": _changed(trial),
    }


def _call(call: Call) -> dict[str, Any]:
    facts = {name: getattr(call, name) for name in ("tool", "status", "injected", "delay")}
    return facts | {"args": _cut(_json(call.args))}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cut(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]}\n[cut here; the run folder has all {len(text):,} characters]"


def _changed(trial: ScoredTrial) -> list[dict[str, Any]]:
    with closing(WorkspaceArchive(trial.folder.snapshot)) as snapshot:
        return [
            {"path": path, "change": change} | _preview(snapshot, path, change, number)
            for number, (path, change) in enumerate(trial.result.changed.items())
        ]


def _preview(snapshot: WorkspaceArchive, path: str, change: str, number: int) -> dict[str, str]:
    if change == "deleted":
        return {}
    if number >= MAX_FILES:
        return {"note": f"Only the first {MAX_FILES} files are shown. See snapshot.tar."}
    try:
        content = snapshot.read_bytes(path)
    except (OSError, tarfile.TarError):
        return {"note": "Not a file that can be shown: a link, or too large. See snapshot.tar."}
    kind = next((kind for start, kind in _PICTURES.items() if content.startswith(start)), None)
    if kind and len(content) <= MAX_PICTURE_BYTES:
        return {"picture": f"data:image/{kind};base64,{base64.b64encode(content).decode()}"}
    if kind or b"\0" in content[:8192]:
        return {"note": f"A binary file of {len(content):,} bytes. See snapshot.tar."}
    return {"text": _cut(content.decode(errors="replace"))}
