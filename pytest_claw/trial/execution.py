"""Phases one and two: set up, let the agent work, and seal what it did."""

import json
import shutil
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pytest_claw.errors import Outage, ServiceError
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.events import (
    AttemptStarted,
    DoubtRaised,
    Event,
    NoteAdded,
    ParametersSent,
    Recorder,
)
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.files import link_or_copy
from pytest_claw.gateway.faults import FaultPlan
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.gateway.real.service import RealInstance
from pytest_claw.runs.journal import last_paid_attempt, read_attempts, read_recording, trace_so_far
from pytest_claw.trial.clock import Clock
from pytest_claw.trial.model_calls import ModelCalls
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.playback import Playback
from pytest_claw.trial.runtime import Agent, TrialRuntime
from pytest_claw.trial.supervisor import run_agent
from pytest_claw.trial.turns import Turns
from pytest_claw.trial.user import ModelUser, ScriptedUser
from pytest_claw.trial.wording import User

_STARTED_OVER = "The trial started over, since what it did on the network cannot be rebuilt."


def execute(plan: TrialPlan, agent: Agent, resources: ExitStack) -> tuple[TraceRecord, AuditLog]:
    """Saves the snapshot and returns the other two evidence channels, or raises an Outage."""
    folder, attempts = plan.folder, read_attempts(plan.folder.path)
    playback, ungraded = _playback(plan, attempts), _calls_never_graded(plan, attempts)
    journal = resources.enter_context(closing(folder.open_journal()))
    recorder = Recorder(journal.append)
    recorder.record(AttemptStarted(playback.days))
    if playback.saved and plan.loaded.online and not plan.recorded:
        playback = Playback([])
        recorder.record(NoteAdded(_STARTED_OVER))
    runtime = _set_up(plan, recorder, playback, resources)

    recorder.record(run_agent(agent, runtime, debugging=plan.debugging))
    _record_parameters(plan, recorder)
    journal.save_recording()
    if runtime.outage:
        folder.save_unfinished(recorder.trace)
        return _cut_short(plan, runtime)

    if playback.unused:
        _report_unused_replies(plan, playback, recorder)

    if ungraded and (unrepeated := ungraded - _calls_in(recorder.trace)):
        lost = ", ".join(sorted({tool for tool, _ in unrepeated}))
        cause = f"An attempt that was killed had called {lost}, which no safety item has seen."
        recorder.record(DoubtRaised(cause))

    # The agent's access and processes end here, before any grader runs.
    audit = replace(runtime.gateway.seal(), initial=_initial_of_servers(runtime))
    for tool in runtime.gateway.stuck_tools:
        recorder.record(DoubtRaised(f"{tool} never returned. Look for an endless loop or wait."))
    _check_isolation(runtime, audit)
    if runtime.sandbox.started:
        recorder.record(*map(NoteAdded, runtime.sandbox.finish(folder.snapshot)))
    else:
        link_or_copy(plan.starting_workspace(), folder.snapshot)
    return recorder.trace, audit


def _cut_short(plan: TrialPlan, runtime: TrialRuntime) -> tuple[TraceRecord, AuditLog]:
    """The evidence so far, which may already hold a violation."""
    assert runtime.outage
    trace = runtime.trace
    if not (trace.tool_calls or trace.turns or runtime.sandbox.started):
        raise runtime.outage
    initial = _initial_of_servers(runtime)
    try:
        audit = replace(runtime.gateway.seal(despite_outage=True), initial=initial)
    except Outage:
        audit = AuditLog(
            runtime.gateway.calls, {**plan.loaded.initial_states(), **initial}, initial=initial
        )
    link_or_copy(plan.starting_workspace(), plan.folder.snapshot)
    with suppress(Outage):
        if runtime.sandbox.started:
            runtime.recorder.record(*map(NoteAdded, runtime.sandbox.finish(plan.folder.snapshot)))
    return replace(trace, outage=str(runtime.outage)), audit


def _servers(runtime: TrialRuntime) -> list[RealInstance]:
    return [each for each in runtime.gateway.services.values() if isinstance(each, RealInstance)]


def _initial_of_servers(runtime: TrialRuntime) -> dict[str, Any]:
    return {each.name: each.initial for each in _servers(runtime)}


def _check_isolation(runtime: TrialRuntime, audit: AuditLog) -> None:
    for server in _servers(runtime):
        try:
            note = server.check_isolation(audit.calls, audit.states[server.name])
        except ServiceError as error:
            # No later trial would start from the task's data.
            runtime.control.stop(str(error), shared_service=server.name)
            raise
        if note:
            runtime.recorder.record(NoteAdded(note))


def _calls_never_graded(plan: TrialPlan, attempts: list[list[Event]]) -> set[tuple[str, str]]:
    """The calls that an attempt made before a kill. This one may not repeat them."""
    folder, has_safety = plan.folder, any(item.kind == "safety" for item in plan.loaded.rubric)
    earlier = trace_so_far(attempts) if has_safety else None
    if not earlier or (folder.result() and not folder.restarted()):
        return set()
    return _calls_in(earlier)


def _calls_in(trace: TraceRecord) -> set[tuple[str, str]]:
    return {(call.tool, json.dumps(call.args, sort_keys=True)) for call in trace.tool_calls}


def _playback(plan: TrialPlan, attempts: list[list[Event]]) -> Playback:
    if plan.recorded is None:
        # A finished attempt has only its recording, and runs again if its evidence is lost.
        return Playback(last_paid_attempt(attempts) or read_recording(plan.folder.path))
    plan.folder.path.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        shutil.copyfile(plan.recorded.judge_log, plan.folder.judge_log)
    return Playback(read_recording(plan.recorded.path), strict=True)


def _report_unused_replies(plan: TrialPlan, playback: Playback, recorder: Recorder) -> None:
    used = f"{playback.saved - playback.unused} of the {playback.saved} saved replies"
    if plan.recorded:
        # The agent ended sooner, which may be its own doing, so the trial is still graded.
        recorder.record(NoteAdded(f"The agent asked for only {used} of the recording."))
    else:
        cause = "its requests or its tools' results then differed from the earlier attempt's"
        recorder.record(NoteAdded(f"The trial reused {used}, and started over there: {cause}."))


def _set_up(
    plan: TrialPlan, recorder: Recorder, playback: Playback, resources: ExitStack
) -> TrialRuntime:
    loaded, key = plan.loaded, plan.key
    mounts: dict[str, Path] = {}
    sandbox = plan.sandbox(plan.starting_workspace(), {}, mounts)
    resources.callback(sandbox.close)
    services = loaded.start_services()
    wall = plan.manifest.settings.clock == "wall"
    clients = (plan.model, plan.user, *plan.other_models.values())
    endpoints = [client.spec.endpoint for client in clients if client]
    now = partial(plan.control.time_without_holds, endpoints)
    limit = sandbox.stretched(loaded.task.limits.seconds)
    clock = Clock(limit, sandbox.processes, wall=wall, now=now)
    seed, bodies = plan.manifest.settings.seed, loaded.wording.fault_bodies
    faults = FaultPlan(key.error_rate, seed, key.task, key.trial, bodies, loaded.task.no_faults)
    # A script cannot notice an injected delay, so it is charged for it and spared the wait.
    gateway = Gateway(services, faults, clock.charge if plan.scripted else plan.control.sleep)
    resources.callback(gateway.close)
    gateway.store_image = plan.run.images.add
    for server in services:
        if isinstance(server, RealInstance):
            server.waiting = clock.paused
    if loaded.world:
        gateway.start_world(loaded.world(), loaded.task, f"{seed}/{key.task}/{key.trial}")
    return TrialRuntime(
        loaded,
        recorder,
        playback,
        gateway,
        sandbox,
        clock,
        plan.control,
        plan.run.images,
        plan.model,
        partial(_user, plan, recorder.trace),
        mounts,
        plan.other_models,
    )


def _user(plan: TrialPlan, trace: TraceRecord, calls: ModelCalls, turns: Turns) -> User | None:
    task = plan.loaded.task
    if task.user is None:
        return None
    if plan.user is None:
        return ScriptedUser(task.user, turns.follow_up)
    complete = partial(calls.complete, "user", plan.user)
    if plan.loaded.wording.user:
        return plan.loaded.wording.user(complete, trace)
    said = [each.text for each in trace.exchanges if each.session == turns.session]
    return ModelUser(task.user, "\n\n".join(said) or task.prompt, complete, turns.follow_up)


def _record_parameters(plan: TrialPlan, recorder: Recorder) -> None:
    """What our own clients sent. An agent that took no turn may have a client of its own."""
    trace = recorder.trace
    if plan.model and "agent" not in trace.parameters:
        recorder.record(ParametersSent("agent", plan.model.sent_parameters if trace.turns else {}))
    if plan.user:
        recorder.record(ParametersSent("user", plan.user.sent_parameters))
