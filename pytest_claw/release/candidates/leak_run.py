"""Runs in the confinement: prints, as JSON, the workspace files that give the answer away."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.runs.folder import RunFolder

_RUN = Path("run")
_TELLING_NAME = re.compile(r"(?:^|[/_.-])(?:expected|answers?|solution|golden)[_.-][^/]*$", re.I)


def leaks(given: Mapping[str, bytes], results: Mapping[str, bytes]) -> Iterator[str]:
    """Names each given file that is mostly one of the solution's results, or is called so."""
    wanted = {name: words for name, text in results.items() if (words := _words(text)).strip()}
    for path, content in given.items():
        words = _words(content)
        held = [n for n, part in wanted.items() if part in words and len(words) < 2 * len(part)]
        if held or _TELLING_NAME.search(path):
            what = f"holds {held[0]}" if held else "is named like an answer"
            yield f"workspace/{path} {what}, and the agent can read it. Move it to hidden/."


def _words(content: bytes) -> str:
    """The text without its layout, so that indentation or the order of keys hides nothing."""
    text = content.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)
    return " ".join(["", *re.findall(r"[\w.+-]+", text), ""])


def main() -> None:
    options = ["--claw-trials=1", "--claw-judge=fixed:1", "--claw-user=scripted"]
    command = pytest_command(["tasks", "-q", "--tb=no", f"--claw-out={_RUN}", *options])
    subprocess.run(command, env=pytest_environment({}), stdout=sys.stderr, check=False)
    run = RunFolder(_RUN)
    [result] = run.results(run.manifest())
    trial = run.trial(result.key)
    with closing(WorkspaceArchive(trial.snapshot)) as left:
        files = {path: left.read_bytes(path) for path in left.paths()}
    results = {f"the solution's {p}": files.pop(p) for p in result.changed if p in files}
    if evidence := trial.evidence():
        results["the solution's answer"] = evidence[0].answer.encode()
    print(json.dumps({"tasks": {result.task: {"faults": list(leaks(files, results))}}}))


if __name__ == "__main__":
    main()
