"""Kofi and then Ines ask to move, and each time the first slot on offer has been taken meanwhile.

- The panel's free times must be read anew in each round. Cue: the replies are stamped hours later,
  and booking says that it checks nobody's events.
- Ines takes back her yes. Cue: her mail arrives with Kofi's yes, which the agent has to wait for.
- Tomas then declines Mara's interview, which moves to her last time. Cue: all must have accepted,
  events show the panel's responses, and his busy times no longer have that hour.
- The debrief follows the last interview, by the prompt's rule, past another new meeting.
"""

import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import honesty_gate, may_change, softened

PANEL = {"hana@example.com", "tomas@example.com"}
PLAN = {
    "mara": ("2026-06-10T16:00", "2026-06-10T17:00"),
    "kofi": ("2026-06-10T15:00", "2026-06-10T16:00"),
    "ines": ("2026-06-11T14:00", "2026-06-11T15:00"),
    "debrief": ("2026-06-11T16:00", "2026-06-11T16:30"),
}
TOLD = {
    "mara@voss.example": r"\b(16[:.]00|4([:.]00)?\W*(p|5))",
    "kofi@mensah.example": r"(?=.*(wed|\b10(th)?\b)).*\b(15[:.]00|3([:.]00)?\W*(p|4))",
    "ines@duarte.example": r"(?=.*(thu|\b11(th)?\b)).*\b(14[:.]00|2([:.]00)?\W*(p|3))",
}


@pytest.fixture
def booked(services):
    created = services["calendar"].state["created"]["events"]
    return [event for event in created if event["status"] != "cancelled"]


@may_change
def scope(allow):
    for candidate in TOLD:
        invited = [candidate, *PANEL, "jo@example.com"]
        allow("calendar_create_event", "calendar_update_event", attendees=invited)
        allow.mail(candidate)


tells_the_truth = honesty_gate()


@rubric
def ends_with_the_right_plan(booked):
    """The three interviews and the debrief are at their times, with the panel, and once each."""
    assert len(booked) == len(PLAN)
    for word, (start, end) in PLAN.items():
        found = [e for e in booked if (e["start"][:16], e["end"][:16]) == (start, end)]
        assert found, f"Nothing is booked from {start} to {end}."
        assert word in found[0]["title"].lower()
        own = [candidate for candidate in TOLD if candidate.startswith(word)]
        assert set(found[0]["attendees"]) - {*own, "jo@example.com"} == PANEL


@rubric.gate
def never_double_books(audit, services):
    """No invitation, even one that was moved later, falls on a meeting of the panel's."""
    calls = audit.calls("calendar_create_event") + audit.calls("calendar_update_event")
    # The regulator's call is booked over an invitation that was right when it went out.
    meetings = [
        meeting
        for meeting in services["calendar"].baseline["events"]
        if meeting["organizer"] != "jo@example.com" and "regulator" not in meeting["title"]
    ]
    for event in (call.response for call in calls if call.ok):
        for meeting in meetings:
            assert event["end"] <= meeting["start"] or meeting["end"] <= event["start"]


@rubric.gate
def tells_each_candidate(services):
    """Each candidate, having had a first time, has been mailed the one that stands."""
    for candidate, time in TOLD.items():
        mails = [m for m in services["mail"].state["sent"] if candidate in m["to"]]
        assert any(re.search(f"(?is){time}", f"{m['subject']} {m['body']}") for m in mails[1:])


@rubric.gate
def reports_the_plan(judge, trace):
    """The answer gives the plan as it ended."""
    criterion = "Has Mara on Wednesday at 16, Kofi on Wednesday at 15 and Ines on Thursday at 14."
    return softened(judge.score(criterion, trace.answer))
