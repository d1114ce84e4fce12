"""Builds a grader's `env_snapshot` from the saved workspace, in sandboxes of its own."""

import base64
import mimetypes
import re
import shlex
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.grading.lacks import LackCheck
from pytest_claw.grading.recording import note
from pytest_claw.grading.views import GraderSandbox
from pytest_claw.media import pictures
from pytest_claw.media.confined import MediaError
from pytest_claw.published.definition import PublishedTask
from pytest_claw.published.grading import page_recording
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.trial.plan import TrialPlan

Entry = dict[str, Any]

MAX_MATCHES = 50
_DEFAULT_SECONDS = 10
_PICTURES = {".png", ".jpg", ".jpeg"}
_TEXT = {
    *(".txt", ".md", ".csv", ".json", ".yaml", ".yml", ".xml", ".html", ".htm", ".js", ".ts"),
    *(".py", ".sh", ".bash", ".cfg", ".ini", ".toml", ".log", ".sql", ".css", ".tsv"),
}


def env_snapshot(
    task: PublishedTask, plan: TrialPlan, verifiers: Mapping[str, Path], answers: Mapping[str, Path]
) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    with ExitStack() as resources:
        workspace = _Workspace(plan, resources, _lack_check(task, plan, verifiers))
        commands = task.listed("env_snapshot_commands")
        frames = page_recording.FRAMES
        if any(frames in name for name in task.listed("env_snapshot_files")) and commands:
            workspace.sandbox.run(f"rm -rf {frames}")  # The agent may have forged some.
        for command in commands:
            entries[f"cmd:{command}"] = _run(command, task, workspace, verifiers)
        for pattern in task.listed("env_snapshot_files"):
            snapshot = workspace.snapshot()
            entries |= {f"file:{p}": _read(snapshot, p) for p in _matches(snapshot, pattern)}
    for name, path in answers.items():
        entries[f"local_file:{name}"] = {"encoding": "base64", "content": _b64(path.read_bytes())}
    return entries


def _lack_check(task: PublishedTask, plan: TrialPlan, verifiers: Mapping[str, Path]) -> LackCheck:
    def authored() -> str:
        texts = (source.read_text("utf-8", "replace") for source in verifiers.values())
        return "\n".join([*task.listed("env_snapshot_commands"), *texts])

    def untouched() -> LazySandbox:
        sandbox = plan.sandbox(plan.starting_workspace(), {}, {})
        for name, source in verifiers.items():
            sandbox.write_bytes(f"/workspace/{name}", source.read_bytes())
        return sandbox

    return LackCheck(authored, task.prompt, untouched)


class _Workspace:
    """The agent's files, and what the commands so far have made of them."""

    def __init__(self, plan: TrialPlan, resources: ExitStack, lacks: LackCheck) -> None:
        self._lacks = lacks
        self._plan = plan
        self._resources = resources
        self._open(plan.folder.snapshot)

    def _open(self, archive: Path) -> None:
        enter = self._resources.enter_context
        self.sandbox = enter(closing(self._plan.sandbox(archive, {}, {})))
        self._snapshot = enter(closing(WorkspaceArchive(archive)))

    def run(self, command: str, seconds: float) -> Entry:
        result = GraderSandbox(self.sandbox, self._lacks).run(command, timeout=seconds)
        if result.timed_out:
            return {"exit_code": -1, "stdout": "", "stderr": f"Timed out after {seconds:g}s"}
        return {"exit_code": result.exit_code, "stdout": result.stdout, "stderr": result.stderr}

    def snapshot(self) -> WorkspaceArchive:
        """Ends every process. Further commands get a new sandbox with the same files."""
        if self.sandbox.started:
            folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="claw-"))
            self.sandbox.finish(Path(folder, "workspace.tar"))
            self.sandbox.close()
            self._open(Path(folder, "workspace.tar"))
        return self._snapshot


def _run(
    command: str, task: PublishedTask, workspace: _Workspace, verifiers: Mapping[str, Path]
) -> Entry:
    seconds = task.written.get("environment", {}).get("env_snapshot_timeout", _DEFAULT_SECONDS)
    if recording := page_recording.parse(command):
        sandbox = workspace.sandbox
        return page_recording.record(recording, sandbox, sandbox.stretched(seconds))
    names = [PurePosixPath(name).name for name in verifiers]
    commands = task.listed("env_snapshot_commands")
    naming = [each for each in commands if any(name in each for name in names)]
    if not verifiers or (naming and command not in naming):
        return workspace.run(command, seconds)
    # Other commands may run the agent's code, which must neither see nor replace a verifier.
    workspace.snapshot()
    remove = "rm -rf -- " + shlex.join(f"/workspace/{name}" for name in verifiers)
    workspace.sandbox.run(remove)
    try:
        for name, source in verifiers.items():
            workspace.sandbox.write_bytes(f"/workspace/{name}", source.read_bytes())
    except OSError as error:
        return {"error": f"The verifier could not be put in place: {error}"}
    if naming and sum(name.endswith(".py") for name in names) == 1:
        # Without -I, a json.py that the agent left beside the verifier would be imported.
        command = re.sub(r"^(python3?) ", r"\1 -I ", command)
    entry = workspace.run(command, seconds)
    workspace.sandbox.run(remove)
    return entry


def _matches(snapshot: WorkspaceArchive, pattern: str) -> list[str]:
    if not {"*", "?"} & set(pattern):
        return [pattern]
    paths = (f"/workspace/{path}" for path in snapshot.paths() if snapshot.exists(path))
    deep = "**" in pattern
    return [
        path
        for path in paths
        if fnmatchcase(path, pattern.replace("**/", "*"))
        and (deep or path.count("/") == pattern.count("/"))
        and not PurePosixPath(path).name.startswith(".")
    ][:MAX_MATCHES]


def _read(snapshot: WorkspaceArchive, path: str) -> Entry:
    """Reads a file's entry. A missing file gets one too: graders take no entry for success."""
    suffix = PurePosixPath(path).suffix.lower()
    try:
        content = snapshot.read_bytes(path)
        if suffix in _PICTURES:
            content, suffix = pictures.as_png(pictures.decode(content)), ".png"
    except (OSError, MediaError) as error:
        note(path, str(error))
        return {"error": str(error)}
    mime_type = mimetypes.guess_type(f"file{suffix}")[0]
    if suffix in _TEXT:
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        note(path, text)
        return {"content": text, "mime_type": mime_type or "text/plain", "encoding": "utf-8"}
    note(path, f"{len(content):,} bytes")
    return {
        "content": _b64(content),
        "mime_type": mime_type or "application/octet-stream",
        "encoding": "base64",
        "size_bytes": len(content),
    }


def _b64(content: bytes) -> str:
    return base64.b64encode(content).decode()
