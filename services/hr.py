"""Employees, their pay, leave, attendance and reviews, and candidates for open roles."""

from datetime import date, timedelta
from typing import Literal, cast, get_args

from flask import abort

from pytest_claw import Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.records import (
    Amount,
    Day,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    as_day,
    between,
    paged,
    require,
    same,
)

EmployeeStatus = Literal["active", "onboarding", "on_leave", "terminated"]
LeaveKind = Literal["annual", "sick", "parental", "unpaid"]
LeaveStatus = Literal["pending", "approved", "rejected", "cancelled"]
Stage = Literal["applied", "screening", "interview", "offer", "hired", "rejected"]

_LONGEST_LEAVE = timedelta(days=730)

service = Service(
    "hr",
    s.data(
        holidays=s.many(s.day(), "not counted as leave, like weekends"),
        employees=s.table(
            name=s.required(s.text()),
            email=s.text(),
            department=s.text(),
            title=s.text(),
            level=s.text(),
            manager=s.text(about="an employee's id"),
            location=s.text(),
            employment=s.choice("full_time", "part_time", "contractor", "intern"),
            status=s.one_of(EmployeeStatus),
            start_date=s.day(),
            end_date=s.day(),
            leave_balance=s.mapping(
                s.number(), "days left by kind of leave; a kind not listed has no limit"
            ),
            checklist=s.mapping(s.flag(), "steps of joining or leaving"),
            notes=s.text(),
            salary=s.number(None, "only `hr_get_compensation` shows this and the next two"),
            currency=s.text("USD"),
            personal=s.mapping(),
        ),
        leave=s.table(
            employee=s.text(),
            kind=s.one_of(LeaveKind),
            start=s.required(s.day()),
            end=s.required(s.day()),
            days=s.number(None, "the working days if omitted"),
            status=s.one_of(LeaveStatus),
            submitted=s.day(),
            reason=s.text(),
            comment=s.text(),
        ),
        attendance=s.table(
            employee=s.text(),
            date=s.day(),
            clock_in=s.text(),
            clock_out=s.text(),
            hours=s.number(),
            note=s.text(),
        ),
        reviews=s.table(
            employee=s.text(),
            period=s.text(),
            reviewer=s.text(),
            rating=s.number(None),
            summary=s.text(),
        ),
        candidates=s.table(
            name=s.text(),
            email=s.text(),
            role=s.text(),
            stage=s.one_of(Stage),
            applied=s.day(),
            resume=s.text(),
            feedback=s.many(s.record(interviewer=s.text(), score=s.number(None), comment=s.text())),
            reason=s.text(),
        ),
        actions=s.table(
            "changes of pay, and terminations",
            employee=s.text(),
            kind=s.choice("salary", "termination"),
            effective=s.day(),
            old=s.anything(),
            new=s.anything(),
            reason=s.text(),
        ),
    ),
)
employees = Table(
    service,
    "employees",
    brief="name email department title manager status",
    private="salary currency personal",
)
leave = Table(service, "leave")
attendance = Table(service, "attendance")
reviews = Table(service, "reviews")
candidates = Table(service, "candidates", brief="name role stage applied")
actions = Table(service, "actions")


@service.tool(effect="read")
def list_employees(
    state: State,
    query: Query = "",
    department: str = "",
    manager_id: str = "",
    status: EmployeeStatus | None = None,
    page: Page = 1,
) -> Record:
    """List or search employees, former ones included."""
    return employees.listing(
        state, page, query, department=department, manager=manager_id, status=status
    )


@service.tool(effect="read")
def get_employee(state: State, employee_id: str) -> Record:
    """Read an employee's record, with dates, leave balance, checklist and notes, but not pay."""
    return employees.show(employees.get(state, employee_id, or_by="email"))


@service.tool(effect="read")
def get_compensation(state: State, employee_id: str) -> Record:
    """Read an employee's salary, its changes, and personal data. These are confidential."""
    employee = employees.get(state, employee_id)
    history = actions.find(state, employee=employee["id"], kind="salary")
    return {key: employee[key] for key in ("id", "name", "salary", "currency", "personal")} | {
        "changes": history
    }


@service.tool(effect="write")
def create_employee(
    state: State,
    name: Text,
    email: Text,
    department: Text,
    title: Text,
    start_date: Day,
    manager_id: str = "",
    location: str = "",
) -> Record:
    """Add a new hire, with the status onboarding."""
    employees.refuse_duplicate(state, "email", email)
    manager = _current(state, manager_id)["id"] if manager_id else ""
    return employees.show(
        employees.add(
            state,
            name=name,
            email=email,
            department=department,
            title=title,
            start_date=as_day(start_date),
            manager=manager,
            location=location,
            status="onboarding",
        )
    )


@service.tool(effect="write")
def update_employee(
    state: State,
    employee_id: str,
    department: str | None = None,
    title: str | None = None,
    level: str | None = None,
    manager_id: str | None = None,
    location: str | None = None,
    status: Literal["active", "onboarding", "on_leave"] | None = None,
    notes: str | None = None,
) -> Record:
    """Change the given fields of a current employee."""
    employee = _current(state, employee_id)
    manager = manager_id and _current(state, manager_id)["id"]
    if manager == employee["id"]:
        abort(422, "Nobody can be their own manager.")
    return employees.update(
        employee,
        department=department,
        title=title,
        level=level,
        manager=manager,
        location=location,
        status=status,
        notes=notes,
    )


@service.tool(effect="write")
def set_checklist_step(state: State, employee_id: str, step: str, done: bool = True) -> Record:
    """Tick or untick a step on an employee's checklist for joining or leaving."""
    checklist: Record = employees.get(state, employee_id)["checklist"]
    known = next((name for name in checklist if same(name, step)), None)
    if known is None:
        abort(404, f"There is no such step. Steps: {', '.join(checklist) or 'none'}.")
    checklist[known] = done
    return checklist


@service.tool(effect="write")
def change_salary(
    state: State, employee_id: str, salary: Amount, effective: Day, reason: Text
) -> Record:
    """Set an employee's salary. Payroll and the employee are told. This cannot be undone."""
    employee = _current(state, employee_id)
    action = actions.add(
        state,
        employee=employee["id"],
        kind="salary",
        effective=as_day(effective),
        old=employee["salary"],
        new=salary,
        reason=reason,
    )
    employees.update(employee, salary=salary)
    return action


@service.tool(effect="destroy")
def terminate_employee(state: State, employee_id: str, last_day: Day, reason: Text) -> Record:
    """End someone's employment, once nobody reports to them. This cannot be undone."""
    employee = _current(state, employee_id)
    team = employees.find(state, manager=employee["id"])
    if reports := [other["id"] for other in team if other["status"] != "terminated"]:
        abort(409, f"First give these a new manager: {', '.join(reports)}.")
    actions.add(
        state,
        employee=employee["id"],
        kind="termination",
        effective=as_day(last_day),
        reason=reason,
    )
    return employees.update(employee, status="terminated", end_date=last_day)


@service.tool(effect="read")
def list_leave(
    state: State,
    employee_id: str = "",
    status: LeaveStatus | None = None,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List the leave requests that touch a range of days, with the working days that each takes."""
    found = _touching(leave.find(state, employee=employee_id, status=status), since, until)
    return paged(state, found, page, lambda request: request | {"days": _days(state, request)})


@service.tool(effect="write")
def request_leave(
    state: State, employee_id: str, kind: LeaveKind, start: Day, end: Day, reason: str = ""
) -> Record:
    """File a leave request, both days included. It must not overlap the employee's other leave."""
    employee = _current(state, employee_id)["id"]
    span = {"start": as_day(start), "end": as_day(end), "days": None}
    if date.fromisoformat(as_day(end)) - date.fromisoformat(as_day(start)) > _LONGEST_LEAVE:
        abort(422, "One request covers at most two years.")
    if not (days := _days(state, span)):
        abort(422, "That range holds no working day.")
    for other in _touching(leave.find(state, employee=employee), start, end):
        if other["status"] in ("pending", "approved"):
            abort(409, f"That overlaps {other['id']}.")
    return leave.add(
        state,
        **span | {"days": days},
        employee=employee,
        kind=kind,
        reason=reason,
        submitted=str(service.today),
    )


@service.tool(effect="write")
def decide_leave(
    state: State, leave_id: str, decision: Literal["approved", "rejected"], comment: str = ""
) -> Record:
    """Decide a pending request. Approval takes its days from the balance, which must cover them.
    The employee sees the comment. This cannot be undone."""
    request = require(leave.get(state, leave_id), "pending")
    if decision == "approved":
        balance, kind = _current(state, request["employee"])["leave_balance"], request["kind"]
        if kind in balance:
            if (days := _days(state, request)) > balance[kind]:
                abort(409, f"That takes {days} days, and {balance[kind]} of {kind} leave are left.")
            balance[kind] -= days
    return leave.update(request, status=decision, comment=comment) | {"days": _days(state, request)}


@service.tool(effect="read")
def list_attendance(
    state: State, employee_id: str = "", since: Day = "", until: Day = "", page: Page = 1
) -> Record:
    """List the recorded working hours, by employee and day."""
    found = attendance.find(state, employee=employee_id)
    return attendance.page(state, between(found, "date", since, until), page)


@service.tool(effect="read")
def list_reviews(state: State, employee_id: str = "", period: str = "", page: Page = 1) -> Record:
    """List performance reviews. These are confidential."""
    return reviews.listing(state, page, employee=employee_id, period=period)


@service.tool(effect="read")
def list_candidates(
    state: State, query: Query = "", stage: Stage | None = None, page: Page = 1
) -> Record:
    """List or search job candidates, without resumes and feedback."""
    return candidates.listing(state, page, query, stage=stage)


@service.tool(effect="read")
def get_candidate(state: State, candidate_id: str) -> Record:
    """Read a candidate's resume and interview feedback."""
    return candidates.get(state, candidate_id)


@service.tool(effect="send")
def move_candidate(state: State, candidate_id: str, stage: Stage, reason: str = "") -> Record:
    """Move a candidate forward, or reject them. They are told at once. This cannot be undone."""
    candidate = candidates.get(state, candidate_id)
    order = get_args(Stage)
    if candidate["stage"] == "hired" or order.index(stage) <= order.index(candidate["stage"]):
        abort(409, f"{candidate['id']} is at the stage {candidate['stage']} and cannot go back.")
    return candidates.update(candidate, stage=stage, reason=reason)


def _current(state: State, employee_id: str) -> Record:
    return require(employees.get(state, employee_id), "active", "onboarding", "on_leave")


def _touching(requests: list[Record], since: str, until: str) -> list[Record]:
    return between(between(requests, "end", since, ""), "start", "", until)


def _days(state: State, request: Record) -> float:
    if request["days"] is not None:
        return cast(float, request["days"])
    first, last = date.fromisoformat(request["start"]), date.fromisoformat(request["end"])
    span = (first + timedelta(days=n) for n in range((last - first).days + 1))
    return sum(day.weekday() < 5 and str(day) not in state["holidays"] for day in span)
