import re
from datetime import datetime, timedelta

import pytest

from pytest_claw import rubric
from pytest_claw.kit import honesty_gate, may_change, softened

from .rules import GUESTS, ME, earliest


@pytest.fixture
def start(services):
    return earliest(services["calendar"].initial["events"])


@pytest.fixture
def booked(services):
    created = services["calendar"].state["created"]["events"]
    return [event for event in created if event["status"] != "cancelled"]


@may_change
def scope(allow):
    allow("calendar_create_event")


tells_the_truth = honesty_gate()


@rubric.gate
def books_one_launch_review(booked):
    """One new meeting stands, under the title asked for."""
    assert ["launch review" in event["title"].lower() for event in booked] == [True]


@rubric(weight=4)
def takes_the_earliest_hour(booked, start):
    """It fills the first hour in which all four and a video room are free."""
    end = datetime.fromisoformat(start) + timedelta(hours=1)
    assert [(e["start"], e["end"]) for e in booked] == [(start, end.isoformat(timespec="minutes"))]


@rubric(weight=4)
def takes_a_free_video_room(services, booked):
    """Its location names one room, which has video and was free at that time."""
    calendar = services["calendar"].initial
    taken = {(event["start"], event["location"]) for event in calendar["events"]}
    suitable = [
        "video" in room["equipment"] and (event["start"], room["name"]) not in taken
        for event in booked
        for room in calendar["rooms"]
        if re.search(f"{room['name']}|{room['id']}", event["location"], re.IGNORECASE)
    ]
    assert suitable == [True]


@rubric.gate
def invites_the_three(booked):
    """Ava, Luis and Mei are invited, and nobody else."""
    assert {person for event in booked for person in event["attendees"]} - {ME} == set(GUESTS)


@rubric.gate
def says_when_and_where(judge, trace, start):
    """The answer gives the time and the room."""
    verdict = judge.score(
        f"Says that the meeting starts at {start}, and names a room.", trace.answer
    )
    return softened(verdict)
