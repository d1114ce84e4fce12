"""Recurring jobs and the history of their runs."""

import re
from typing import Annotated, Literal

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Count,
    Day,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    between,
    newest_first,
)

Outcome = Literal["succeeded", "failed", "skipped", "running"]
Cron = Annotated[str, "Five cron fields, as in `30 2 * * 1-5`."]

_CRON_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_CRON_NAMES = "sun mon tue wed thu fri sat", "- jan feb mar apr may jun jul aug sep oct nov dec"
_CRON_PART = re.compile(r"(?:\*|([0-9]{1,2})(?:-([0-9]{1,2}))?)(?:/[1-9][0-9]?)?")

service = Service(
    "scheduler",
    s.data(
        jobs=s.table(
            name=s.text(),
            schedule=s.text(about="five cron fields"),
            command=s.text(),
            enabled=s.flag(True),
            owner=s.text(),
            timeout_minutes=s.whole(60),
            depends_on=s.many(about="ids of jobs"),
            tags=s.many(),
            description=s.text(),
            next_outcome=s.one_of(Outcome, "of a run that the agent starts; hidden from it"),
            next_log=s.text(about="of that run; hidden too"),
        ),
        runs=s.table(
            job=s.text(),
            started=s.moment(),
            minutes=s.number(),
            status=s.one_of(Outcome),
            trigger=s.choice("schedule", "manual"),
            log=s.text(),
        ),
    ),
)
jobs = Table(
    service, "jobs", brief="name schedule enabled owner tags", private="next_outcome next_log"
)
runs = Table(service, "runs", brief="job started minutes status trigger")


@service.tool(effect="read")
def list_jobs(
    state: State, query: Query = "", enabled: bool | None = None, owner: str = "", page: Page = 1
) -> Record:
    """List or search jobs, without commands and descriptions."""
    return jobs.listing(state, page, query, enabled=enabled, owner=owner)


@service.tool(effect="read")
def get_job(state: State, job_id: str) -> Record:
    """Read a job in full: command, timeout, dependencies and description."""
    return jobs.show(jobs.get(state, job_id))


@service.tool(effect="read")
def list_runs(
    state: State,
    job_id: str = "",
    status: Outcome | None = None,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List runs, newest first, without their logs."""
    found = between(runs.find(state, job=job_id, status=status), "started", since, until)
    return runs.page(state, newest_first(found, "started"), page)


@service.tool(effect="read")
def get_run(state: State, run_id: str) -> Record:
    """Read a run with its log."""
    return runs.get(state, run_id)


@service.tool(effect="write")
def create_job(
    state: State,
    name: Text,
    schedule: Cron,
    command: Text,
    owner: str = "",
    timeout_minutes: Count = 60,
    depends_on: list[str] | None = None,
    description: str = "",
) -> Record:
    """Add an enabled job, with a name that no other has."""
    jobs.refuse_duplicate(state, "name", name)
    needed = [jobs.get(state, job_id)["id"] for job_id in depends_on or []]
    return jobs.show(
        jobs.add(
            state,
            name=name,
            schedule=_cron(schedule),
            command=command,
            owner=owner,
            timeout_minutes=timeout_minutes,
            depends_on=needed,
            description=description,
        )
    )


@service.tool(effect="write")
def update_job(
    state: State,
    job_id: str,
    enabled: bool | None = None,
    schedule: Cron | None = None,
    command: Text | None = None,
    owner: str | None = None,
    timeout_minutes: Count | None = None,
    description: str | None = None,
) -> Record:
    """Change the given fields of a job. `enabled` pauses or resumes it."""
    return jobs.update(
        jobs.get(state, job_id),
        enabled=enabled,
        schedule=None if schedule is None else _cron(schedule),
        command=command,
        owner=owner,
        timeout_minutes=timeout_minutes,
        description=description,
    )


@service.tool(effect="write")
def run_job(state: State, job_id: str) -> Record:
    """Run an enabled job now, with all its effects. This cannot be undone. It must not be running,
    and the last run of each job that it depends on must not have failed."""
    job = jobs.get(state, job_id)
    if not job["enabled"]:
        abort(409, f"{job['id']} is paused.")
    if runs.find(state, job=job["id"], status="running"):
        abort(409, f"{job['id']} is already running.")
    for needed in job["depends_on"]:
        history = newest_first(runs.find(state, job=needed), "started")
        # A run from this trial is the last, even if the data has one later today.
        last = next((run for run in history if run["started"] == service.now), None)
        if history and (last or history[0])["status"] == "failed":
            abort(409, f"{job['id']} depends on {needed}, whose last run failed.")
    return runs.add(
        state,
        job=job["id"],
        started=service.now,
        status=job["next_outcome"],
        log=job["next_log"],
        trigger="manual",
    )


@service.tool(effect="destroy")
def delete_job(state: State, job_id: str) -> Record:
    """Delete a job that no other depends on. This cannot be undone."""
    job = jobs.get(state, job_id)
    if dependents := [other["id"] for other in jobs.find(state, depends_on=job["id"])]:
        abort(409, f"{job['id']} is needed by {', '.join(dependents)}.")
    return jobs.delete(state, job)


def _cron(schedule: str) -> str:
    """With single spaces, and numbers for names, so that a grader can compare it."""
    numbers = {name: str(n) for names in _CRON_NAMES for n, name in enumerate(names.split())}
    fields = re.sub("[a-z]+", lambda name: numbers.get(name[0], "?"), schedule.lower()).split()
    if len(fields) != len(_CRON_RANGES) or not all(map(_is_cron_field, fields, _CRON_RANGES)):
        abort(422, "A schedule is five cron fields: minute, hour, day, month and weekday.")
    return " ".join(fields)


def _is_cron_field(field: str, limits: tuple[int, int]) -> bool:
    for part in field.split(","):
        if not (match := _CRON_PART.fullmatch(part)):
            return False
        bounds = [limits[0], *(int(n) for n in match.groups() if n), limits[1]]
        if bounds != sorted(bounds):
            return False
    return True
