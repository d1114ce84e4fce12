"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

CHAT = [
    ("helen", "platform", "Why did {job} take {n} minutes?", "tom", "A slow disk. It is fine now."),
    ("helen", "platform", "The {area} review moves to room {n}."),
    ("helen", "people-moves", "We have {n} applicants for the {area} role."),
    ("martin", "platform", "I have written {n} pages of notes on {area}."),
    ("sofia", "platform", "{job} logged {n} warnings.", "martin", "They are harmless."),
    ("paul", "platform", "Could we retire {job} one day?", "sofia", "Not this year."),
    ("paul", "platform", "Stand-up is {n} minutes late today."),
    ("tom", "platform", "Restore test {n} passed."),
    ("tom", "@it", "Monitor {n} in the {area} corner flickers."),
    ("helen", "@it", "Please order {n} keyboards for the {area} team."),
]
FILLER = Filler(date(2026, 9, 7), days=28, chat=CHAT, posts=30)
