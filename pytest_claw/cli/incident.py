"""`claw new --from`: starts a task from a chat transcript or from a saved trial."""

import ast
import csv
import io
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from textwrap import indent

import yaml

from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Call
from pytest_claw.files import encode_json, read_text, write_bytes
from pytest_claw.formats import read_tasks
from pytest_claw.gateway.finder import services_of
from pytest_claw.gateway.world_scripts import WORLD_FILE
from pytest_claw.published.definition import PublishedTask
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.task.cases import Case
from pytest_claw.task.definition import Task
from pytest_claw.task.history import as_transcript, read_messages
from pytest_claw.trial.loaded import load_task

_GRADER = Path(__file__).with_name("templates") / "incident" / "grader.py.template"
_PINNED = '''

_generate_any = generate


def generate(rng):
    """Always the instance that the saved trial had."""
    rng.seed({seed!r})
    return _generate_any(rng)
'''


def start_from(source: Path, folder: Path) -> str:
    """Writes the task, and returns what its author has left to do."""
    if not source.exists():
        raise InputError(f"--from: there is no {source}.")
    trial = source.parent if source.name in ("trace.json", "result.json") else source
    if source.is_file() and not (trial / "result.json").is_file():
        return _from_transcript(source, folder)
    return _from_trial(TrialFolder(trial), folder)


def _from_transcript(source: Path, folder: Path) -> str:
    """The user's last message is the prompt, so that the agent has to do the rest again."""
    messages = read_messages(source, may_break_off=True)
    last = max((n for n, each in enumerate(messages) if each["role"] == "user"), default=None)
    if last is None:
        raise InputError(f"{source}: there is no message of the user's to make the prompt of.")
    definition = {"prompt": messages[last]["content"]}
    if last:
        definition["history"] = "data/history.json"
        _write(folder / "data/history.json", encode_json(messages[:last], indent=1).decode())
    _write(folder / "task.yaml", yaml.safe_dump(definition, allow_unicode=True, sort_keys=False))
    _write(folder / "grader.py", _GRADER.read_text("utf-8"))
    if messages[last + 1 :]:
        _write(folder / "incident.txt", as_transcript(messages[last + 1 :]) + "\n")
    tools = {call["function"]["name"] for m in messages for call in m.get("tool_calls", ())}
    services = f" In task.yaml, add `services` for: {', '.join(sorted(tools))}." * bool(tools)
    return f"In grader.py, say what should have happened.{services}"


def _from_trial(trial: TrialFolder, folder: Path) -> str:
    result, evidence = trial.result(), trial.evidence()
    if not (result and evidence):
        raise InputError(
            f"--from: {trial.path} is not the folder of a finished trial. "
            "`claw show RUN TASK` names one, after `Evidence:`."
        )
    manifest = RunFolder(trial.path.resolve().parents[4]).manifest()
    entry, variant = manifest.tasks[result.task], manifest.settings.variant
    task = _unchanged_task(result.task, Path(entry.path), entry.inputs_hash, variant)
    scripts = _fault_scripts(task, evidence[1].calls)
    ignored = shutil.ignore_patterns("__pycache__", ".claw")
    try:
        shutil.copytree(task.folder, folder, symlinks=True, ignore=ignored)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error}") from None
    print(f"copied {task.folder} to {folder}")
    if task.case:
        _keep_only(task.case, folder)
    if (folder / "generate.py").is_file():
        pinned = _PINNED.format(seed=f"{task.folder.name}/{variant}")
        _write(folder / "generate.py", read_text(task.folder / "generate.py") + pinned)
    if not scripts:
        return "The trial met no injected fault, so there is none to script."
    own = task.folder / WORLD_FILE
    _write(folder / WORLD_FILE, _put_first(scripts, read_text(own) if own.is_file() else ""))
    return "Its faults now happen in every trial. A solution.py must catch ToolError and try again."


def _unchanged_task(name: str, folder: Path, inputs_hash: str, variant: int) -> Task:
    """A run keeps only a hash of the services' data, so they come from the task's folder."""
    if not (folder / "task.yaml").is_file():
        raise InputError(f"--from: the trial's task is not in {folder}. Go to where pytest ran.")
    task = next((task for task in read_tasks(folder) if task.name == name), None)
    if isinstance(task, PublishedTask):
        raise InputError(f"--from: {folder} is a published task, which cannot have a world.py.")
    if not task or load_task(task, variant, None).inputs_hash != inputs_hash:
        raise InputError(f"--from: {folder} has changed since the trial. Restore it first.")
    return task


def _keep_only(case: Case, folder: Path) -> None:
    """Gives the copied task a cases file with that one row, its values as they were written."""
    suffix = case.file.path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        name, table = "incident.csv", io.StringIO()
        separator = ";" if case.file.may_have_decimal_commas else ","
        csv.writer(table, delimiter=separator).writerows([case.keys(), case.values()])
        text = table.getvalue()
    elif suffix in (".yaml", ".yml"):
        name, text = "incident.yaml", "- " + "\n  ".join(_entries(case)) + "\n"
    else:
        name, text = "incident.jsonl", "{" + ", ".join(_entries(case)) + "}\n"
    _write(folder / name, text)
    definition = read_text(folder / "task.yaml")
    _write(folder / "task.yaml", re.sub(r"(?im)^cases *:.*", f"cases: {name}", definition))


def _entries(case: Case) -> Iterator[str]:
    for column, value in case.items():
        cell = case.text(column) if isinstance(value, int | float) else encode_json(value).decode()
        yield f"{encode_json(column).decode()}: {cell}"


def _put_first(scripts: Mapping[str, str], source: str) -> str:
    """Puts the scripts before those of a world.py, which must not hear of a call that fails."""
    lines = source.split("\n")
    own = [node for node in ast.parse(source).body if isinstance(node, ast.AsyncFunctionDef)]
    start = (own[0].decorator_list or own)[0].lineno - 1 if own else len(lines)
    added = []
    for wanted, steps in scripts.items():
        name = wanted
        while name in {node.name for node in own}:
            name += "_again"
        added.append(f"async def {name}(world):\n{indent(steps, '    ')}")
    parts = ["\n".join(lines[:start]), *added, "\n".join(lines[start:])]
    return "\n\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _fault_scripts(task: Task, calls: Iterable[Call]) -> dict[str, str]:
    """For each tool, a script that fails the calls at the places where injected faults did."""
    specs = {tool.name: tool for service in services_of(task) for tool in service.tools}
    by_tool: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        # Neither faults nor scripts meet a call that is refused for its arguments.
        if call.injected or (call.tool in specs and not specs[call.tool].argument_error(call.args)):
            by_tool[call.tool].append(call)
    scripts = {}
    for tool, made in by_tool.items():
        while made and not made[-1].injected:
            made.pop()
        if made:
            name = "".join(letter if letter.isalnum() else "_" for letter in tool)
            scripts[f"faults_of_{name}"] = "".join(map(_step, made))
    return scripts


def _step(call: Call) -> str:
    reply = f"world.fault({call.status}, {call.response!r})\n"
    return f"await world.before({call.tool!r})\n" + reply * call.injected


def _write(path: Path, text: str) -> None:
    """Replaces a link, and not the file that it points to."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"wrote {path}")
