"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("status", "Planned maintenance: {cluster}", "We will patch {cluster} on {n} May at 01:00."),
    ("status", "Planned maintenance: reports", "Usage reports will be {n} hours late on Sunday."),
    ("status", "New release", "Release 7.{n} is now on {cluster}. It needed no downtime."),
    ("sre", "Capacity", "{cluster} has {n}% more disk since last night."),
    ("sre", "Maintenance rota", "I have swapped my maintenance shift in week {n}."),
    ("kim", "{name}", "They have asked for {n} more training places."),
    ("kim", "{name}", "Their new finance contact would like invoices as PDF."),
    ("finance", "Invoices", "{name} paid {n} days early this time."),
]
TICKETS = [
    ("Question about our bill", "Please send another copy of invoice {n} of this year."),
    ("Question about our bill", "Can we pay by credit card from next quarter?"),
    ("Question about our SLA", "Where can we download the SLA? Our auditors want a copy."),
    ("Account details", "Please change our billing address to {n} Dock Road."),
    ("Account details", "Please add {n} seats to the training course."),
    ("Cannot sign in", "One of our users is locked out after {n} wrong passwords."),
    ("Export", "The export has {n} more columns than before. Is that intended?"),
]
ACTIVITIES = [
    ("Quarterly review. Happy with the reporting module, which {n} teams now use.",),
    ("Demo of the audit log for {n} people of their security team.",),
    ("Asked what {n} more seats would cost. Sent the price list.",),
    ("Signed our updated privacy annex. No change to price or service levels.",),
    ("Their lawyers asked about clause {n} of the terms. Explained it; nothing changes.",),
    ("Renewal talks start in {n} weeks.",),
]
FILLER = Filler(date(2026, 1, 5), days=101, mail=MAIL, mails=30)
