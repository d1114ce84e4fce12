"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("{who}", "Rota", "I can swap my late shift in week {n} of the rota, if anyone needs it."),
    ("{who}", "Macros", "I have drafted refund macro {n}, and would like a second pair of eyes."),
    ("{who}", "Thinking ahead", "I may want {n} days in October. There is no request yet."),
    ("{who}", "July", "My headset is due for renewal in July. Is model {n} all right?"),
    ("{who}", "Knowledge base", "{n} of the articles are out of date. I can fix them."),
    ("{who}", "A thought", "The customer on ticket 40{n} wants to withdraw the complaint."),
    ("{who}", "Equipment", "I am giving back spare laptop {n}, as I no longer need it."),
    ("hr", "Summer leave", "{n} managers have yet to decide their July requests."),
    ("quality", "Call scores", "We listened to {n} calls of {name}, and all were good."),
    ("training", "Courses", "The catalogue for the autumn has {n} new courses."),
    ("payroll", "Overtime", "{name} has {n} hours of overtime, to be paid next month."),
]
CHAT = [
    ("noor", "releases", "Build 7.9.{n} is with the beta customers."),
    ("noor", "releases", "Patch 7.8.{n} goes out tonight. Patches need no freeze."),
    ("{who}", "releases", "Is bug 3{n} fixed in 8.0?", "noor", "Yes, it is in the notes."),
    ("{who}", "support-team", "There are {n} tickets left in the queue."),
    ("{who}", "support-team", "Who can take ticket 52{n}?", "dana", "Put it back in the queue."),
    ("{who}", "support-team", "Flights for July are up {n}% on last year."),
    ("{who}", "support-team", "My screen froze {n} times today."),
    ("{who}", "@dana", "I will be {n} minutes late tomorrow."),
    ("{who}", "@dana", "Could you look at the refund on ticket 61{n}?"),
]
FILLER = Filler(date(2026, 4, 27), days=47, mail=MAIL, mails=30, chat=CHAT, posts=30)
