"""`claw show`: one trial as a transcript, with its rubric."""

import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pytest_claw.cli import reading_runs
from pytest_claw.errors import InputError, suggest
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.reporting.conversation import is_pending, steps_to_read
from pytest_claw.reporting.figures.arithmetic import arithmetic
from pytest_claw.reporting.scores.loading import run_path
from pytest_claw.reporting.text import printable_lines, some
from pytest_claw.reporting.transcript import (
    USUAL,
    WHOLE,
    Room,
    conversation_parts,
    item_text,
    titled,
    warnings_of,
)
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.runs.manifest import Manifest, TaskEntry
from pytest_claw.runs.ownership import is_in_use
from pytest_claw.runs.result import TrialKey, TrialResult

_POLL_SECONDS = 0.3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", type=Path, metavar="RUN", help="a run folder (default: the newest run)"
    )
    parser.add_argument(
        "task", metavar="TASK", help="a task, for its worst trial, or one trial's test id"
    )
    parser.add_argument("-f", "--follow", action="store_true", help="print on until it has ended")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="cut no text, and add the system prompt"
    )


def run(args: Namespace) -> int:
    [path] = reading_runs.runs_of(Namespace(runs=[args.run] if args.run else []))
    folder = RunFolder(run_path(path))
    manifest = folder.manifest()
    trials = _find_trials(manifest, args.task)
    name = min(trials, key=lambda name: _concern(folder.trial(trials[name]), args.follow))
    key, room = trials[name], WHOLE if args.verbose else USUAL
    trial = folder.trial(key)
    _print(f"{name}, by {key.model}\nEvidence: {trial.location}")
    printed: Counter[str] = Counter()
    while args.follow and is_in_use(folder.path) and not _current_result(trial, manifest):
        _print_new(trial.trace(), room, printed, ended=False)
        time.sleep(_POLL_SECONDS)
    result = _current_result(trial, manifest)
    _print_new(trial.trace(), room, printed, ended=True)
    if result:
        _print(*_verdict(result, manifest.tasks[key.task], room))
    elif is_in_use(folder.path):
        _print("This trial has not ended yet. Add --follow to see it go on.")
    else:
        _print(f"This trial has no result. Finish the run: pytest --claw-resume={folder.path}")
    if others := [other for other in trials if other != name]:
        _print(f"Other trials: {some(others, 8)}")
    return 0


def _find_trials(manifest: Manifest, wanted: str) -> dict[str, TrialKey]:
    """The trials of a task, or the one with a test id, by their tests' names."""
    wanted = wanted.rpartition(".yaml::")[2]
    names = {}
    for key in manifest.plan:
        if key.task == Path(wanted).name or wanted.startswith(f"{key.task}["):
            rate = f"rate{key.error_rate:g}-" if key.error_rate else ""
            names[f"{key.task}[{_short_name(key.model, manifest)}-{rate}{key.trial}]"] = key
    if not names:
        task = wanted.partition("[")[0]
        raise InputError(f"The run has no task {task!r}. {suggest(task, manifest.tasks)}")
    if wanted in names:
        return {wanted: names[wanted]}
    if wanted.endswith("]") and wanted not in manifest.tasks:
        raise InputError(f"The run has no trial {wanted!r}. It has {some(list(names), 8)}.")
    return names


def _short_name(label: str, manifest: Manifest) -> str:
    """A model as test ids name it: without its URL, and numbered if it has namesakes."""
    name = label.partition("@http")[0]
    namesakes = [
        model for model in manifest.models if f"+{name}".endswith("+" + model.partition("@http")[0])
    ]
    places = [n for n, model in enumerate(namesakes, 1) if f"+{label}".endswith(f"+{model}")]
    return f"{name}.{places[0]}" if len(namesakes) > 1 and places else name


def _concern(trial: TrialFolder, following: bool) -> tuple[int, float]:
    """Sorts the worst trial first, or if following, one that is under way."""
    result = trial.result()
    if result is None or trial.restarted():
        return (-2 if trial.path.exists() else -1) if following else 3, 0
    rank = {"failed": 0, "errored": 1}.get(result.status, 2)
    return rank, -1 if result.safety == 0 else result.score or 0


def _current_result(trial: TrialFolder, manifest: Manifest) -> TrialResult | None:
    """None too for a result that a resume or a regrade is replacing."""
    result = trial.result()
    current = result and result.grading == manifest.grading and not trial.restarted()
    return result if current else None


def _print_new(trace: TraceRecord | None, room: Room, printed: Counter[str], ended: bool) -> None:
    """Prints what is not in `printed` yet. Before the end, calls without a result are held back."""
    steps = steps_to_read(trace or TraceRecord())
    for step in () if ended else steps:
        step.exchanges = [u for u in step.exchanges if u.call and not is_pending(u.call)]
    seen: Counter[str] = Counter()
    for part in conversation_parts((s for s in steps if s.role != "system" or room is WHOLE), room):
        start = part.partition("\n")[0]
        seen[start] += 1
        if seen[start] > printed[start]:
            _print(part)
    printed |= seen


def _verdict(result: TrialResult, task: TaskEntry, room: Room) -> Iterator[str]:
    if result.changed:
        files = (f"{path} ({change})" for path, change in result.changed.items())
        yield titled("Changed files", room.fit("\n".join(files)))
    yield from warnings_of(result)
    if result.items:
        yield "Rubric\n------"
    yield from (item_text(item, room).rstrip() for item in result.items)
    why = result.reason or f"a pass takes {task.threshold * 100:g}"
    sums = arithmetic(result, task.protocol, task.threshold)
    yield "\n".join([*sums, f"{result.status.title()}: {why}"])


def _print(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        reading_runs.say(*printable_lines(paragraph).split("\n"), "")
