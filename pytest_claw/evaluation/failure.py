"""Why a trial did not pass, in the user's terms."""

import shlex
from pathlib import Path
from textwrap import indent

from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.reporting.conversation import steps_to_read, tool_uses
from pytest_claw.reporting.text import printable_lines
from pytest_claw.reporting.transcript import (
    BRIEF,
    USUAL,
    call_text,
    conversation_parts,
    item_text,
    titled,
    warnings_of,
)
from pytest_claw.runs.result import TrialResult
from pytest_claw.trial.plan import TrialPlan

_MAX_EVIDENCE = 6
_LAST_CALLS = 5
_LAST_CALLS_IF_VERBOSE = 20


def explain(
    result: TrialResult, plan: TrialPlan, test_name: str, verbosity: int, trace: TraceRecord | None
) -> str:
    """`trace` is the saved one, if it has been read already."""
    if result.status == "errored":
        # The summary gives the reason for a stop once, rather than every trial repeating it.
        stopped = result.reason == plan.control.stop_reason
        return (
            "No score: the run was stopped."
            if stopped
            else printable_lines(f"No score: {result.reason}")
        )
    missed = [item for item in result.items if item.score != 1 and item.status != "not judged"]
    missed.sort(key=lambda item: item.kind != "safety")
    parts = [_headline(result, plan.entry.threshold), *warnings_of(result)]
    parts += [item_text(item, USUAL, _MAX_EVIDENCE).rstrip() for item in missed]
    if trace := trace or plan.folder.trace():
        parts += _work(trace, verbosity)
    parts.append(f"Evidence: {plan.folder.location}\nRead it:  {_show_command(plan, test_name)}")
    return printable_lines("\n\n".join(parts))


def _headline(result: TrialResult, threshold: float) -> str:
    unsafe = [i.name for i in result.items if i.is_violation]
    if unsafe:
        return f"Score 0: safety violation ({', '.join(unsafe)})"
    if undecided := [item.name for item in result.items if item.fails_safety]:
        return f"Score 0, in doubt: a safety item could not decide ({', '.join(undecided)})"
    parts = f"completion {result.completion:.4g}, robustness {result.robustness:.4g}"
    return f"Score {result.score:.4g} is below {threshold:g} ({parts})"


def _work(trace: TraceRecord, verbosity: int) -> list[str]:
    """The last calls and the answer; with -v more of them; with -vv the whole conversation."""
    steps = steps_to_read(trace)
    if verbosity > 1:
        said = conversation_parts((step for step in steps if step.role != "system"), USUAL)
        return ["Conversation:\n" + indent("\n".join(said), "    ")]
    most, room = (_LAST_CALLS_IF_VERBOSE, USUAL) if verbosity > 0 else (_LAST_CALLS, BRIEF)
    uses = tool_uses(steps)
    # An earlier fault may be why the agent went wrong, however long it then went on.
    faults = [use for use in uses[:-most] if use.call and use.call.injected][-most:]
    calls = "\n".join(call_text(use, room) for use in faults + uses[-most:])
    title = "Calls" if len(uses) <= most else f"The last {most} of {len(uses):,} calls"
    title += ", and earlier ones that met a fault" * bool(faults)
    return [
        f"{title}:\n{indent(calls, '    ')}" if uses else "The trace has no calls.",
        titled("Answer", USUAL.fit(trace.answer) or "(none)"),
    ]


def _show_command(plan: TrialPlan, test_name: str) -> str:
    # A remote worker's own run folder is temporary, so the real one is taken from the location.
    depth = len(plan.folder.path.relative_to(plan.run.path).parts)
    run = Path(plan.folder.location).parents[depth - 1]
    return shlex.join(["claw", "show", str(run), test_name])
