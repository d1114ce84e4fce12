"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("cfo", "Forecast", "Please send me your forecast for {category} within {n} days."),
    ("cfo", "Budget", "Sales may move ${n},000 from its travel budget to its training budget."),
    ("cfo", "Next year", "I expect every {category} budget to grow by {n}% in 2027."),
    ("analyst", "Budget", "The budget workbook has a new tab for {category}, in version {n}."),
    ("analyst", "Vendor file", "I have checked the postal address that we hold for {vendor}."),
    ("legal", "Terms", "The standard terms of {vendor} are fine, with clause {n} as it is."),
    ("it", "Licence audit", "We are listing all software in use. You have {n} forms to go."),
    ("{who}", "Papers", "The small print of quote {quote} is on the drive, page {n} onwards."),
    ("{who}", "Update", "My contact at {vendor} is away for {n} days."),
    ("{who}", "Update", "I have had a good call with {vendor} about next year."),
    ("{who}", "Campaign", "The spring campaign beat its target by {n}%."),
    ("agency", "Autumn ideas", "We have {n} concepts for autumn events to show you."),
]
CHAT = [
    ("{who}", "marketing", "Has anyone worked with {vendor}?", "intern", "Not since I came."),
    ("{who}", "marketing", "{what}: I have put {n} slides about it on the drive."),
    ("{who}", "marketing", "Web traffic is up {n}% on last month."),
    ("{who}", "marketing", "I had to cancel lunch with {vendor}. We will find another day."),
    ("{who}", "@nadia", "Could we push our one-to-one back by {n} minutes?"),
    ("{who}", "@nadia", "I will drop the brochures from {vendor} on your desk."),
    ("intern", "marketing", "Newsletter {n} is ready to check.", "{who}", "It reads well."),
    ("intern", "marketing", "Where do I file quote {quote}?", "nadia", "Under {category}."),
]
FILLER = Filler(date(2026, 4, 20), days=57, mail=MAIL, mails=30, chat=CHAT, posts=30)
