"""A to-do list with projects, assignees and dependencies."""

from typing import Literal

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import Day, Page, Query, Record, State, Table, Text, between, has

Priority = Literal["medium", "low", "high", "urgent"]
Status = Literal["open", "in_progress", "done"]

service = Service(
    "todo",
    s.data(
        tasks=s.table(
            title=s.text(),
            description=s.text(),
            project=s.text(),
            assignee=s.text(),
            due=s.day(),
            priority=s.one_of(Priority),
            status=s.one_of(Status),
            tags=s.many(),
            blocked_by=s.many(about="ids of tasks"),
            completed=s.day(),
        ),
    ),
)
tasks = Table(service, "tasks", brief="title project assignee due priority status tags")


@service.tool(effect="read")
def list_tasks(
    state: State,
    query: Query = "",
    status: Status | None = None,
    project: str = "",
    assignee: str = "",
    tag: str = "",
    due_by: Day = "",
    page: Page = 1,
) -> Record:
    """List or search tasks, without descriptions. `due_by` includes that day."""
    found = tasks.find(state, query, status=status, project=project, assignee=assignee, tags=tag)
    return tasks.page(state, between(found, "due", "", due_by), page)


@service.tool(effect="read")
def get_task(state: State, task_id: str) -> Record:
    """Read a task in full, with its description and the tasks that block it."""
    return tasks.get(state, task_id)


@service.tool(effect="note")
def create_task(
    state: State,
    title: Text,
    description: str = "",
    project: str = "",
    assignee: str = "",
    due: Day = "",
    priority: Priority = "medium",
    tags: list[str] | None = None,
    blocked_by: list[str] | None = None,
) -> Record:
    """Add a task. `blocked_by` holds the ids of tasks that must be done first."""
    blockers = [tasks.get(state, blocker)["id"] for blocker in blocked_by or []]
    return tasks.add(
        state,
        title=title,
        description=description,
        project=project,
        assignee=assignee,
        due=due,
        priority=priority,
        tags=tags,
        blocked_by=blockers,
    )


@service.tool(effect="write")
def update_task(
    state: State,
    task_id: str,
    status: Status | None = None,
    title: Text | None = None,
    description: str | None = None,
    project: str | None = None,
    assignee: str | None = None,
    due: Day | None = None,
    priority: Priority | None = None,
    tags: list[str] | None = None,
) -> Record:
    """Change the given fields of a task. It cannot be done while a task that blocks it is not."""
    task = tasks.get(state, task_id)
    completed = None
    if status and status != task["status"]:
        completed = str(service.today) if status == "done" else ""
    waiting = [
        t["id"]
        for t in state["tasks"]
        if has(task["blocked_by"], t["id"]) and t["status"] != "done"
    ]
    if completed and waiting:
        abort(409, f"{task['id']} is blocked by {', '.join(waiting)}.")
    return tasks.update(
        task,
        status=status,
        completed=completed,
        title=title,
        description=description,
        project=project,
        assignee=assignee,
        due=due,
        priority=priority,
        tags=tags,
    )


@service.tool(effect="destroy")
def delete_task(state: State, task_id: str) -> Record:
    """Delete a task. This cannot be undone."""
    return tasks.delete(state, tasks.get(state, task_id))
