"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 1, 5) + timedelta(days=n) for n in range(101)]
WORKDAYS = [str(day) for day in DAYS if day.weekday() < 5]
SMALL_TALK = [
    "I hope that your week is going well so far.",
    "Sorry for the slow reply, it has been a busy few days here.",
    "Thank you again for your help the other day.",
    "I tried to call earlier, but could not get through.",
    "I am between meetings, so I will keep this short.",
    "Our mail was playing up, so you may get this twice.",
    "I am working through my list before the week runs out.",
    "Mornings are the best time to reach me at the moment.",
    "We are a little short of hands here this month.",
]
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


def moment(rng):
    return f"{rng.choice(WORKDAYS)} {rng.randint(8, 17):02}:{rng.randrange(60):02}"


def numbered(prefix, clock, messages):
    """Numbered in order of time, so that an id does not give away which ones matter."""
    ordered = sorted(messages, key=lambda message: message[clock])
    ids = {m["id"]: f"{prefix}-{n}" for n, m in enumerate(ordered, 1) if "id" in m}
    return [
        m | {"id": f"{prefix}-{n}", "thread": ids.get(m.get("thread"), "")}
        for n, m in enumerate(ordered, 1)
    ]


def drawn(rng, templates, topics, count):
    for template in rng.choices(templates, k=count):
        words = rng.choice(topics) | {"n": rng.randint(2, 19)}
        yield [part.format_map(words) for part in template]


def among_mail(rng, me, messages, topics):
    """All mail gets the same small talk, so that no preview or length stands out."""
    others = [
        {"date": moment(rng), "sender": sender, "subject": subject, "body": body}
        for sender, subject, body in drawn(rng, MAIL, topics, 320)
    ]
    mail = [{"to": [me]} | message for message in messages + others]
    for message in mail:
        first, second, last = rng.sample(SMALL_TALK, 3)
        message["body"] = f"{first} {second} {message['body']} {last}"
        if "@" not in message["sender"]:
            message["sender"] += "@example.com"
    return {"me": me, "messages": numbered("M", "date", mail)}
