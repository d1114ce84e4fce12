"""Runs in the confinement: prints, as JSON, the workspace files that give the answer away."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from pytest_claw.evidence.snapshot import WorkspaceArchive
from pytest_claw.launcher import pytest_command, pytest_environment
from pytest_claw.runs.folder import RunFolder

_RUN = Path("run")
_TELLING_NAME = re.compile(r"(?:^|[/_.-])(?:expected|answers?|solution|golden)[_.-][^/]*$", re.I)


def leaks(
    given: Mapping[str, bytes], results: Mapping[str, bytes], is_input: Callable[[str, str], bool]
) -> Iterator[str]:
    """Names each given file that is mostly one of the solution's results, or is called so.

    A result that `is_input` says was made from the file, as a copy is, does not count.
    """
    wanted = {name: words for name, text in results.items() if (words := _words(text)).strip()}
    for path, content in given.items():
        words = _words(content)
        held = [n for n, part in wanted.items() if part in words and len(words) < 2 * len(part)]
        if held and not any(is_input(path, name) for name in held):
            yield f"workspace/{path} holds {held[0]}, which the agent can read. Move it to hidden/."
        elif _TELLING_NAME.search(path):
            yield f"workspace/{path} is named like an answer. Move it to hidden/, or rename it."


def _words(content: bytes) -> str:
    """The text without its layout, so that indentation or the order of keys hides nothing."""
    text = content.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)
    return " ".join(["", *re.findall(r"[\w.+-]+", text), ""])


def _solve() -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Runs the solution. Returns the files that it left alone, and its results."""
    shutil.rmtree(_RUN, ignore_errors=True)
    options = ["--claw-trials=1", "--claw-judge=fixed:1", "--claw-user=scripted"]
    command = pytest_command(["tasks", "-q", "--tb=no", f"--claw-out={_RUN}", *options])
    subprocess.run(command, env=pytest_environment({}), stdout=sys.stderr, check=False)
    run = RunFolder(_RUN)
    [result] = run.results(run.manifest())
    trial = run.trial(result.key)
    if not (evidence := trial.evidence()):
        return {}, {}
    with closing(WorkspaceArchive(trial.snapshot)) as left:
        files = {path: left.read_bytes(path) for path in left.paths()}
    results = {f"the solution's {p}": files.pop(p) for p in result.changed if p in files}
    return files, results | {"the solution's answer": evidence[0].answer.encode()}


def main() -> None:
    [task] = Path("tasks").iterdir()
    given, results = _solve()

    @cache
    def results_without(path: str) -> dict[str, bytes]:
        if not (file := task / "workspace" / path).is_file():
            return results  # It comes from generate.py.
        aside = file.rename("aside")
        found = _solve()[1]
        aside.rename(file)
        return found

    def is_input(path: str, result: str) -> bool:
        return results_without(path).get(result) != results[result]

    print(json.dumps({"tasks": {task.name: {"faults": list(leaks(given, results, is_input))}}}))


if __name__ == "__main__":
    main()
