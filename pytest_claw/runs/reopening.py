"""What may change when a run is resumed or regraded, so that one score never mixes two things."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from pytest_claw.errors import InputError, briefly
from pytest_claw.models.spec import masked_description, without_credentials
from pytest_claw.runs.manifest import Manifest, Settings

_GRADING_SETTINGS = ("judge", "threshold", "protocol")
# Their effect is compared task by task, so that spelling out a default is no change.
_SEEN_IN_TASKS = (*_GRADING_SETTINGS, "user")
_OF_THE_EVIDENCE = (
    "services_hash",
    "agent_hash",
    "agent_modules_hash",
    "wording",
    "shared_row_hash",
)
"""These describe how the evidence came about, which a regrade does not change."""
_REGRADE = "Use --claw-regrade to grade the whole run the new way."


def check_settings(saved: Manifest, settings: Settings, action: str) -> None:
    before = asdict(replace(saved.settings, replay=settings.replay))
    before["agent"] = before["agent"] or ["builtin" if before["model"] else "solution"]
    before["model"] = list(map(without_credentials, before["model"]))
    counts = {entry.k for entry in saved.tasks.values()}
    before["trials"] = before["trials"] or (counts.pop() if len(counts) == 1 else None)
    for name, value in asdict(settings).items():
        same = value in (None, []) or _unordered(value) == _unordered(before[name])
        if not same and name not in _SEEN_IN_TASKS:
            option = "--claw-" + name.replace("_", "-")
            raise InputError(
                f"The run was made with {option}={_shown(before[name])}, not {_shown(value)}. "
                f"Leave the option out to {action}, or start a new run."
            )


def reopened(saved: Manifest, now: Manifest, *, regrade: bool) -> Manifest:
    """The manifest to go on with. `now` describes the trials that were just selected."""
    problems = list(dict.fromkeys(_changes(saved, now, regrade)))
    if problems:
        raise InputError("\n".join(briefly(problems, most=5)))
    saved = replace(saved, max_cost=now.max_cost, label=now.label or saved.label)
    if not regrade:
        return saved
    if lacking := sorted({key.task for key in set(saved.plan) - set(now.plan)}):
        raise InputError(
            f"A regrade covers the whole run, but {lacking[0]} is not among the selected tasks. "
            "Name the tasks' folder, and leave out -k and -m."
        )
    models = saved.models | _called(now, regrade)
    tasks = {
        name: replace(now.tasks[name], **{field: getattr(old, field) for field in _OF_THE_EVIDENCE})
        for name, old in saved.tasks.items()
    }
    settings = replace(now.settings, model=saved.settings.model)
    return replace(saved, settings=settings, tasks=tasks, models=models, grading=now.grading)


def _changes(saved: Manifest, now: Manifest, regrade: bool) -> Iterator[str]:
    if strangers := sorted({key.model for key in now.plan} - {key.model for key in saved.plan}):
        yield f"The run evaluated {saved.plan[0].model}, not {strangers[0]}. Start a new run."
    acting = {*saved.settings.model, *(entry.user for entry in saved.tasks.values())}
    for label, meaning in _called(now, regrade).items():
        earlier = masked_description(saved.models.get(label, meaning))
        if earlier != meaning and (label in acting or not regrade):
            yield f"{label} stood for {earlier}, and now for {meaning}. Restore it."
    if not regrade and saved.sandbox not in (now.sandbox, "none"):
        yield f"The run used the sandbox {saved.sandbox}, not {now.sandbox}."
    for name, entry in now.tasks.items():
        before = saved.tasks[name]
        if before.inputs_hash != entry.inputs_hash:
            yield f"{name}: its prompt, workspace or data changed since the run. Restore them."
        if has_new_row := before.shared_row_hash not in ("", entry.shared_row_hash):
            yield f"{name}: its row changed, and a fixture had it as the agent worked. Restore it."
        if before.release != entry.release:
            yield f"{name}'s release was {before.release}, and is now {entry.release}."
        if before.user != entry.user:
            yield f"The run's simulated user was {before.user}, not {entry.user}."
        if regrade or has_new_row:
            continue
        if before.wording != entry.wording:
            yield f"{name}: its harness's prompts changed since the run. Restore them."
        if before.services_hash != entry.services_hash:
            yield f"{name}: its services changed since the run. Restore them, or start a new run."
        if before.agent_hash != entry.agent_hash:
            yield "The agent's code changed since the run, or its `agent_models`. Restore it."
        elif before.agent_modules_hash not in ("", entry.agent_modules_hash):
            yield (
                "A module that the agent imports, or an environment variable that its code reads, "
                "changed since the run. Restore it, or start a new run."
            )
        if before.grader_hash != entry.grader_hash:
            row = "row, " if entry.case else ""
            yield f"{name}: its {row}grader or hidden files changed since the run. {_REGRADE}"
        elif before.grader_modules_hash not in ("", entry.grader_modules_hash):
            yield f"{name}: a module or variable that its grader uses changed. {_REGRADE}"
        for setting in _GRADING_SETTINGS:
            old, new = getattr(before, setting), getattr(entry, setting)
            if old != new:
                yield f"The run's {setting} was {old or 'none'}, not {new or 'none'}. {_REGRADE}"


def _called(now: Manifest, regrade: bool) -> dict[str, dict[str, Any]]:
    """The models that will be called. A regrade calls only judges, and needs no other alias."""
    judges = {entry.judge for entry in now.tasks.values()}
    return {label: model for label, model in now.models.items() if label in judges or not regrade}


def _unordered(value: Any) -> Any:
    return sorted(value) if isinstance(value, list) else value


def _shown(value: Any) -> str:
    return ", ".join(map(str, value)) or "(none)" if isinstance(value, list) else str(value)
