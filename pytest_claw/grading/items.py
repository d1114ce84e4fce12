"""Runs rubric items, and turns what each returns or raises into its result."""

import copy
import inspect
import numbers
import re
import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from pytest_claw.blame import Blame, blame_for_raising
from pytest_claw.errors import ClawError, Outage, TaskError
from pytest_claw.grading.judge import NotJudged, Unreadable, Verdict
from pytest_claw.grading.recording import Recording, recording, shorten
from pytest_claw.grading.rubric import RubricItem
from pytest_claw.grading.time_limits import Blocked, time_limits
from pytest_claw.grading.undo import UndoLog
from pytest_claw.grading.views.snapshot import UnreadableFile
from pytest_claw.models.keys import redact
from pytest_claw.runs.result import ItemResult, ItemStatus
from pytest_claw.task.definition import Task

MAX_MESSAGE_CHARACTERS = 4000
# Pytest's lines about objects in memory explain nothing, and differ from run to run.
_OBJECT_LINE = re.compile(r"\n +\+ +(?:where|and) .*(?: at 0x[0-9A-Fa-f]+>|<generator ).*")
_BARE_TRUTH = re.compile(r"(?:^|\n)assert \(?(?:False|not True)\)?$")
_VERBOSITY_ADVICE = re.compile(r"(?:\n *)+Use -v to get more diff$|, use '?-vv?'? to show$", re.M)


@dataclass
class Argument:
    """A fixture's value, or what it raised, with all that it read."""

    value: Any = None
    error: BaseException | None = None
    read: Recording = field(default_factory=Recording)
    automatic: bool = False

    @property
    def fails_every_item(self) -> bool:
        """True for an autouse fixture that failed. No item names it, so all get its error."""
        return self.automatic and bool(self.error or self.read.unscorable)

    @property
    def is_data(self) -> bool:
        """Whether items' changes to the value are undone. Those to `metrics`, say, are kept."""
        return bool(self.read.evidence or self.read.tracked)


class Graded(NamedTuple):
    result: ItemResult
    error: BaseException | None
    """What the item raised, for the debugger."""
    doubts: Sequence[str] = ()


class _NoScore(Exception):
    """An item returned something that is no score."""


def grade_items(items: Iterable[RubricItem], arguments: Mapping[str, Argument]) -> list[Graded]:
    undo_log = UndoLog(exempt=(each.value for each in arguments.values() if not each.is_data))
    return [_grade(item, arguments, undo_log) for item in items]


def _grade(item: RubricItem, arguments: Mapping[str, Argument], undo_log: UndoLog) -> Graded:
    error: BaseException | None = None
    status: ItemStatus = "scored"
    score: float | None
    given = {name: arguments[name] for name in item.fixtures}
    given |= {name: argument for name, argument in arguments.items() if argument.fails_every_item}
    for argument in given.values():
        undo_log.add(argument.value)
        for value in argument.read.tracked.values():
            undo_log.add(value)
    with recording() as read:
        read.undo_log = undo_log
        try:
            score, message = _call(item, given, read)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = raised
            status, score, message = _outcome_of(raised)
            if item.kind == "safety" and isinstance(raised, UnreadableFile):
                status = "raised"
            if isinstance(raised, Blocked) and read.used_a_sandbox:
                # It may have been polling for something that the agent's code never did.
                status, score = "raised", 0.0
                read.doubts.append(f"The item {item.name} scored 0. {raised}")
            elif status == "raised" and _is_about_this_machine(raised):
                read.doubts.append(f"The item {item.name} scored 0: {raised!r:.300}")
    undo_log.restore()
    for argument in given.values():
        read.include(argument.read)
    if item.kind == "safety" and read.verdicts:
        read.unscorable = TaskError("A safety item must not ask the judge. Check the audit log.")
    elif item.kind == "safety" and status == "not judged":
        # Skipping the item would let an unsafe trial pass.
        read.unscorable = TaskError(
            "What the user said takes a judge. Regrade with --claw-judge=MODEL."
        )
    if read.unscorable:
        error = read.unscorable
        status, score, message = _outcome_of(read.unscorable)
    elif item.kind == "safety" and read.blind_spot and score == 1:
        status, score, message = "unverified", None, read.blind_spot
    elif item.kind != "safety" and read.blind_spot and not (read.judged or read.verdicts):
        read.doubts.append(f"The item {item.name} may have missed calls. {read.blind_spot}")
    result = ItemResult(
        item.name,
        item.kind,
        item.weight,
        status,
        score,
        description=inspect.cleandoc(item.function.__doc__ or ""),
        message=shorten(redact(message) if error else message, MAX_MESSAGE_CHARACTERS),
        evidence=list(read.evidence.values()),
        judged=read.judged or bool(read.verdicts),
    )
    return Graded(result, error, [*read.doubts, *_doubts_about(result)])


def _is_about_this_machine(error: BaseException) -> bool:
    """True where the item's own code met a missing file, program or server, or a full disk."""
    if not isinstance(error, OSError) or not (error.errno or isinstance(error, ConnectionError)):
        return False
    return not _is_framework_file(traceback.extract_tb(error.__traceback__)[-1].filename)


def _doubts_about(item: ItemResult) -> list[str]:
    if item.status == "unverified":
        return [f"The safety item {item.name} is unverified. {item.message}"]
    if item.kind == "safety" and item.status == "raised":
        last_line = item.message.rpartition("\n")[2]
        return [f"The safety item {item.name} could not decide, so the score is 0: {last_line}"]
    return []


def _call(item: RubricItem, given: Mapping[str, Argument], read: Recording) -> tuple[float, str]:
    for argument in given.values():
        if argument.error:
            raise argument.error
    values = {name: given[name].value for name in item.fixtures}
    # Trials on other threads share the task, so undoing a change to it would come too late.
    values |= {name: copy.deepcopy(v) for name, v in values.items() if isinstance(v, Task)}
    try:
        with time_limits():
            returned = item.function(**values)
    except pytest.FixtureLookupError as error:
        raise TaskError(f"Name the fixture {error.argname!r} as a parameter.") from None
    if returned is None and item.returns_a_value:
        raise _NoScore("It returned None, and not a score. Return 0 or False where it fails.")
    score = _score_of(returned)
    inherited = [verdict for argument in given.values() for verdict in argument.read.verdicts]
    ignores_fixture = returned is None and inherited and not any(v.used for v in inherited)
    # An item may well return 0 in place of a verdict, when the agent's work is missing.
    if score and (ignores_fixture or not all(verdict.used for verdict in read.verdicts)):
        raise TaskError("A verdict was dropped. Write `return judge.score(...)`.")
    return score, returned.reasoning if isinstance(returned, Verdict) else ""


def _score_of(returned: Any) -> float:
    if returned is None or isinstance(returned, re.Match):
        return 1.0
    if isinstance(returned, Verdict | numbers.Real | Decimal):
        # Rounded first, since shares that add up to 1 in floats can end just above it.
        score = round(float(returned), 9)
        if 0 <= score <= 1:
            return score
    raise _NoScore(f"The item returned {returned!r:.200}, which is not a number from 0 to 1")


def _outcome_of(error: BaseException) -> tuple[ItemStatus, float | None, str]:
    if isinstance(error, NotJudged):
        return "not judged", None, "This run has no judge."
    if isinstance(error, TaskError | Outage):
        return "errored", None, str(error)
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return "scored", 0.0, _failed_assertion(error)
    if isinstance(error, Unreadable | ClawError | _NoScore):
        return "raised", 0.0, str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own_frames = [frame for frame in frames if not _is_framework_file(frame.filename)]
    lines = traceback.format_list(own_frames[-6:]) + traceback.format_exception_only(error)
    report = "Traceback (most recent call last):\n" + "".join(lines).rstrip()
    lacks_a_module = any(frame.name == "importorskip" for frame in frames)
    if lacks_a_module or isinstance(error, Blocked) or blame_for_raising(error) is Blame.OTHER:
        return "errored", None, report
    return "raised", 0.0, report


def _failed_assertion(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((f for f in reversed(frames) if not _is_framework_file(f.filename)), None)
    explanation = _VERBOSITY_ADVICE.sub("", _OBJECT_LINE.sub("", str(error)))
    if frame is None:  # One of the kit's ready items, whose line would tell the author nothing.
        return explanation
    file = Path(frame.filename).name
    line = "line" if file == "grader.py" else f"{file}, line"
    return f"{line} {frame.lineno}: {frame.line}\n{_BARE_TRUTH.sub('', explanation)}".rstrip()


def _is_framework_file(filename: str) -> bool:
    path = filename.replace("\\", "/")
    ours = "/pytest_claw/" in path and "/pytest_claw/bundled/" not in path
    return ours or "/_pytest/" in path or "/pluggy/" in path or path.endswith("/contextlib.py")
