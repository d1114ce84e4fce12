"""Stops a resumed run whose agent sends other requests than it did, so that a row has one agent."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pytest_claw.agents.prompt import system_prompt
from pytest_claw.evidence.events import ParametersSent
from pytest_claw.runs.result import TrialKey
from pytest_claw.task.contents import fingerprint
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.runtime import Agent, TrialRuntime

_MOST_COMPARED = 24
_CHANGES_BY_ITSELF = re.compile(
    r"""\d+[-/:]\d+(?:[-/:.T+]\d+)* | \d{9,} | \b(?=[a-f]*\d)[0-9a-f-]{8,}\b | (?<!\w)/\S+
    | \b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b
    | \b(?:\d\d?\ )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\ \d+""",
    re.VERBOSE,
)
"""Dates, times, ids and paths."""


def record_system_prompt(runtime: TrialRuntime) -> None:
    """Records a hash of the agent's own part of the first system prompt that the proxy saw."""
    sent = next((m["content"] for m in runtime.trace.messages if m["role"] == "system"), None)
    if sent is not None:
        own = sent.replace(system_prompt(runtime), "").replace(runtime.task.prompt, "")
        digest = fingerprint(_CHANGES_BY_ITSELF.sub("", own), {})
        runtime.record(ParametersSent("agent", {"system_prompt_hash": digest}))


def refusing_changes(agent: Agent, plan: TrialPlan) -> Agent:
    """Has the agent's trial end without a score if it differs from the saved ones."""

    def run(runtime: TrialRuntime) -> str:
        try:
            return agent(runtime)
        finally:
            if name := _changed_parameter(runtime.trace.parameters.get("agent", {}), plan):
                what = name.removesuffix("_hash").replace("_", " ")
                plan.control.stop(
                    f"The agent's {what} is not that of the run's saved trials. "
                    "Restore it, or start a new run."
                )
                runtime.check()

    return run


def _changed_parameter(sent: dict[str, Any], plan: TrialPlan) -> str | None:
    key = plan.key
    same_task = [key._replace(trial=number) for number in range(1, plan.entry.k + 1)]
    others = (k for k in plan.manifest.plan if k.model == key.model and k.task != key.task)
    saved = list(_saved_parameters(plan, same_task if sent else ()))
    saved += _saved_parameters(plan, others if sent else ())
    for name, value in sent.items():
        by_task: dict[str, set[str]] = defaultdict(set)
        for task, parameters in saved:
            if name in parameters:
                by_task[task].add(repr(parameters[name]))
        if (expected := _expected(by_task, key.task)) and expected != {repr(value)}:
            return name
    return None


def _expected(by_task: dict[str, set[str]], task: str) -> set[str] | None:
    """None for a value that differs from trial to trial, or that may depend on the task."""
    if any(len(values) > 1 for values in by_task.values()):
        return None
    values = set().union(*by_task.values())
    return by_task.get(task) or (values if len(by_task) > 1 and len(values) == 1 else None)


def _saved_parameters(
    plan: TrialPlan, keys: Iterable[TrialKey]
) -> Iterator[tuple[str, dict[str, Any]]]:
    for key in islice(keys, _MOST_COMPARED):
        if (result := plan.run.trial(key).result()) and result.scored:
            yield key.task, result.parameters.get("agent", {})
