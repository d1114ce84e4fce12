"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("victor", "Calibration", "We have {n} pages of peer feedback on {name} in the folder."),
    ("victor", "Next year", "For 2027 I would like a simpler rating scale. See slide {n}."),
    ("victor", "Architecture", "I liked the design that {name} wrote, above all section {n}."),
    ("tess", "Desk plan", "{name} would like to move to desk {n}, by the window."),
    ("tess", "Conference", "{name} is giving a talk of {n} minutes in June."),
    ("omar", "Interview panel", "{name} will join the panel for {n} interviews."),
    ("omar", "On-call rota", "{name} took {n} pages at short notice. It does not affect pay."),
    ("people-desk", "Records", "{name} has updated an emergency contact."),
    ("people-desk", "Notice received", "{other} in Sales has resigned, and leaves in {n} weeks."),
    ("facilities", "Boston office", "{name} has a visitor's badge for {n} days in Boston."),
    ("recruiting", "Salary survey", "New market data comes in {n} weeks, for next year's bands."),
]
CHAT = [
    ("omar", "eng-managers", "Can {first} review change 4{n}?", "tess", "Yes, after lunch."),
    ("omar", "eng-managers", "The staging cluster is down for {n} minutes."),
    ("tess", "eng-managers", "{first} has fixed {n} flaky tests this week."),
    ("tess", "eng-managers", "Who is on call in week {n}?", "omar", "{first}, I think."),
    ("victor", "eng-managers", "{n} people have yet to write their goals for the quarter."),
    ("victor", "@rosa", "I will be {n} minutes late for our meeting."),
    ("omar", "@rosa", "{first} has {n} questions about the dental plan."),
]
FILLER = Filler(date(2026, 2, 9), days=40, mail=MAIL, mails=30, chat=CHAT, posts=30)
