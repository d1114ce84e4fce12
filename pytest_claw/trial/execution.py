"""Phases one and two: set up, let the agent work, and seal what it did."""

from contextlib import ExitStack
from pathlib import Path

from pytest_claw.agents.env import Agent, Env
from pytest_claw.agents.supervisor import run_agent
from pytest_claw.agents.user import ModelUser, ScriptedUser
from pytest_claw.evidence.audit import AuditLog
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.files import link_or_copy
from pytest_claw.gateway.faults import FaultPlan
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.sandbox.lazy import LazySandbox
from pytest_claw.trial.clock import Clock
from pytest_claw.trial.plan import TrialPlan
from pytest_claw.trial.runtime import TrialRuntime, User


def execute(plan: TrialPlan, agent: Agent, resources: ExitStack) -> tuple[TraceRecord, AuditLog]:
    """Saves the snapshot and returns the other two evidence channels, or raises an Outage."""
    folder = plan.folder
    folder.path.mkdir(parents=True, exist_ok=True)
    workspace = plan.starting_workspace()
    mounts: dict[str, Path] = {}
    sandbox = plan.sandbox(workspace, {}, mounts)
    resources.callback(sandbox.close)
    runtime = _runtime(plan, sandbox, mounts, resources)

    trace = run_agent(agent, Env(runtime, retries_faults=plan.scripted), debugging=plan.debugging)
    clients = {"agent": plan.model, "user": plan.user}
    sent = {role: client.sent_parameters for role, client in clients.items() if client}
    trace.parameters = sent | trace.parameters
    if runtime.outage:
        folder.save_unfinished(trace)
        raise runtime.outage

    # The firewall: the agent's access and processes end here, before any grader comes near.
    audit = runtime.gateway.seal()
    if sandbox.started:
        trace.notes += sandbox.finish(folder.snapshot)
    else:
        link_or_copy(workspace, folder.snapshot)
    return trace, audit


def _runtime(
    plan: TrialPlan, sandbox: LazySandbox, mounts: dict[str, Path], resources: ExitStack
) -> TrialRuntime:
    loaded, settings, key = plan.loaded, plan.manifest.settings, plan.key
    services = loaded.start_services()
    clock = Clock(loaded.task.limits.seconds * settings.time_scale)
    faults = FaultPlan(key.error_rate, settings.seed, key.task, key.trial)
    # A script cannot notice an injected delay, so it is charged for it and spared the wait.
    gateway = Gateway(services, faults, clock.charge if plan.scripted else plan.control.sleep)
    resources.callback(gateway.close)
    return TrialRuntime(
        loaded.task,
        loaded.workspace,
        loaded.system_tools,
        gateway,
        sandbox,
        clock,
        plan.control,
        plan.run.images,
        model=plan.model,
        user=_user(plan),
        instructions=loaded.instructions,
        time_scale=settings.time_scale,
        mounts=mounts,
    )


def _user(plan: TrialPlan) -> User | None:
    task = plan.loaded.task
    if task.user is None:
        return None
    if plan.user is None:
        return ScriptedUser(task.user)
    return ModelUser(task.user, task.prompt, plan.user)
