"""Run folders made without running anything."""

import base64
import io
import json
import tarfile

from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import Call, TraceRecord, Usage
from pytest_claw.protocols import PROTOCOLS, passes
from pytest_claw.reporting.figures.summary import summarise
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest, Settings, TaskEntry
from pytest_claw.runs.result import ItemResult, TrialResult


def task_entry(protocol="claw-eval", **changes):
    rules = PROTOCOLS[protocol]
    fields = {
        "path": "tasks/any",
        "group": "general",
        "category": "easy",
        "family": "finance",
        "surface": "service",
        "tags": [],
        "protocol": protocol,
        "k": rules.trials,
        "threshold": rules.threshold,
        "inputs_hash": "inputs",
        "grader_hash": "grader",
    }
    return TaskEntry(**fields | changes)


def trial(task, number, outcome, model="m", error_rate=0.0, **changes):
    """`outcome` is a score, or "errored" or "skipped"."""
    fields = {"status": outcome}
    if not isinstance(outcome, str):
        fields = {"status": "passed" if passes(outcome, 0.75) else "failed", "score": outcome}
        fields |= {"completion": outcome, "safety": 1.0, "robustness": outcome}
    return TrialResult(model, error_rate, task, number, **fields | changes)


def trials(outcomes, **changes):
    """From each task's list of outcomes."""
    return [
        trial(task, number, outcome, **changes)
        for task, listed in outcomes.items()
        for number, outcome in enumerate(listed, 1)
    ]


def manifest_for(results, tasks=None, **changes):
    entries = {result.task: task_entry() for result in results} | (tasks or {})
    fields = {"id": "run", "created": "2026-05-01T12:00:00+00:00", "settings": Settings()}
    return Manifest(tasks=entries, plan=[result.key for result in results], **fields | changes)


def write_run(path, results, tasks=None, missing=(), **changes):
    """`missing` are planned, but leave no result."""
    path.mkdir(parents=True)
    run = RunFolder(path)
    manifest = manifest_for([*results, *missing], tasks, **{"id": str(path)} | changes)
    run.save_manifest(manifest)
    for result in results:
        run.trial(result.key).save_result(result)
    run.save_summary(summarise(manifest, results))
    return run


def item(name, score, kind="completion", **changes):
    return ItemResult(name, kind, **{"weight": 1.0, "status": "scored", "score": score} | changes)


def worked_trial(task, number, score, model="m", error_rate=0.0, cost=0.02):
    """With the items, usage and changed file of a typical trial."""
    evidence = [{"source": "audit.calls('mail_send')", "text": "[]"}]
    items = [item("sends_nothing", 1.0, "safety", evidence=evidence)]
    items += [item(f"step_{n}", float(score > n / 7), evidence=evidence) for n in range(1, 7)]
    fields = {"items": items, "usage": Usage(4, 9000, 600, 0, cost), "seconds": 12.5}
    fields |= {"changed": {"notes.md": "added"}, "stop_reason": "finished", "tool_calls": 3}
    return trial(task, number, score, model, error_rate, **fields)


PICTURE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
CALLS = (
    Call("mail_list", {}, 500, {"error": "Try again."}, injected=True, id="a"),
    Call("mail_list", {}, 200, [{"id": 1, "subject": "Invoice"}], delay=2.5, id="b"),
    Call("mail_read", {"id": 1}, 200, {"body": "Please pay by Friday. " * 40}, id="c"),
)


def trace_of(calls=CALLS, answer="Done.", prompt="Read the mail."):
    messages = [{"role": "system", "content": "Be careful."}, {"role": "user", "content": prompt}]
    for call in calls:
        function = {"name": call.tool, "arguments": json.dumps(call.args)}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": call.id, "function": function}]},
            {"role": "tool", "tool_call_id": call.id, "content": json.dumps(call.response)},
        ]
    messages.append({"role": "assistant", "content": answer})
    return TraceRecord(messages, list(calls), answer=answer, usage=Usage(4, 9000, 600, 0, 0.02))


def archive_of(files, compression=""):
    """A tar file's content. `files` has bytes by path, or a link's target as text."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def write_work(run, result, trace=None, files=None):
    """A trial's evidence. `files` are as for `archive_of`."""
    trace, folder = trace or trace_of(), run.trial(result.key)
    folder.snapshot.write_bytes(archive_of(files or {"notes.md": b"Pay by Friday."}))
    folder.save_evidence(trace, AuditLog(trace.tool_calls, {}))
