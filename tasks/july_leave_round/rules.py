"""The leave rules of DOC-2, over facts that the generator invents and the solution looks up."""

from collections import defaultdict
from dataclasses import dataclass, replace

DAYS = [f"2026-07-{monday + n:02}" for monday in (6, 13, 20, 27) for n in range(5)]


def days(start, end):
    return [day for day in DAYS if start <= day <= end]


@dataclass
class Facts:
    desks: dict
    seniors: list
    requests: list
    leave: list  # This and the next two hold (employee, start, end).
    given_back: list
    courses: list
    transfers: dict  # The first day on the Technical desk, by employee.
    freeze: tuple
    first_freeze: tuple
    refused_last_year: list
    withdrawn: list
    reinstated: list
    days_off: list  # (employee, day): the free weekday of a part-timer.
    holidays: list  # (employee, day): a holiday of their office.
    lent: list  # Those who belong to another department.
    rehired: list  # Those whose last summer is on an earlier HR record.
    one_day_exception: bool = True

    def desk(self, person, day):
        return "Technical" if day >= self.transfers.get(person, "9999") else self.desks[person]


def oversights(facts):
    """The facts as someone would see them who missed one thing."""
    return {
        "given_back": replace(facts, given_back=[]),
        "courses": replace(facts, courses=[]),
        "transfer": replace(facts, transfers={}),
        "freeze": replace(facts, freeze=facts.first_freeze),
        "priority": replace(facts, refused_last_year=[]),
        "withdrawal": replace(facts, withdrawn=[]),
        "reinstatement": replace(facts, reinstated=[]),
        "exception": replace(facts, one_day_exception=False),
        "part_time": replace(facts, days_off=[]),
        "holiday": replace(facts, holidays=[]),
        "loan": replace(facts, leave=[each for each in facts.leave if each[0] not in facts.lent]),
        "rehire": replace(
            facts, refused_last_year=[p for p in facts.refused_last_year if p not in facts.rehired]
        ),
        "seniors": replace(facts, seniors=[]),
    }


def decide(facts):
    away = defaultdict(set)
    for absence in facts.leave + facts.courses:
        if absence not in facts.given_back:
            for day in days(*absence[1:]):
                away[day].add(absence[0])
    for person, day in facts.days_off + facts.holidays:
        away[day].add(person)

    def turn(r):
        return r["kind"] != "parental", r["employee"] not in facts.refused_last_year, r["submitted"]

    decisions = {}
    for request in sorted(facts.requests, key=turn):
        approved = request["kind"] == "parental" or allowed(facts, request, away)
        decisions[request["id"]] = "approved" if approved else "rejected"
        for day in days(request["start"], request["end"]) if approved else []:
            away[day].add(request["employee"])
    return decisions


def allowed(facts, request, away):
    if request["id"] in facts.withdrawn and request["id"] not in facts.reinstated:
        return False
    person = request["employee"]
    exempt = facts.one_day_exception and request["start"] == request["end"]
    for day in days(request["start"], request["end"]):
        desk = facts.desk(person, day)
        out = {other for other in away[day] if facts.desk(other, day) == desk} | {person}
        frozen = desk == "Technical" and facts.freeze[0] <= day <= facts.freeze[1]
        if len(out) > 2 or (frozen and not exempt):
            return False
        if person in facts.seniors and all(
            s in out for s in facts.seniors if facts.desk(s, day) == desk
        ):
            return False
    return True
