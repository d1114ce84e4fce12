"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    (
        "05-18",
        "payroll",
        "Overtime for April",
        "The April overtime sheets are in, and will be paid with the May salaries.",
    ),
    (
        "05-20",
        "hr",
        "Summer leave reminder",
        "Please decide July requests by mid-June, so that people can book.",
    ),
    (
        "05-22",
        "vendor-desk",
        "Phone system renewal",
        "The contract runs out in September. I will send three quotes next week.",
    ),
    (
        "05-26",
        "quality",
        "Call scores",
        "Both desks are up two points on last month. The details are in the usual sheet.",
    ),
    (
        "05-28",
        "amara",
        "Headset",
        "My headset has started to crackle again. Can I order another from the catalogue?",
    ),
    (
        "05-29",
        "hugo",
        "Macro for refunds",
        "I have drafted a new refund macro, and would like a second pair of eyes on it.",
    ),
    (
        "06-01",
        "keiko",
        "Thinking ahead",
        "I may want some days in October. No request yet, I only wanted to warn you.",
    ),
    (
        "06-02",
        "finance",
        "Forecast",
        "Please confirm your headcount for the second half by the end of the month.",
    ),
    (
        "06-04",
        "liam",
        "Parking",
        "My parking badge has stopped working. Facilities say that you have to sign for a new one.",
    ),
    (
        "06-04",
        "sales",
        "Big customer going live",
        "They start in August, and will want a named contact on the Technical desk.",
    ),
    (
        "06-08",
        "elif",
        "Shadowing",
        "Thanks for letting me sit in on the escalation calls. I learnt a lot.",
    ),
    (
        "06-08",
        "hr",
        "Works council",
        "The proposed changes to the leave rules are on the agenda for September.",
    ),
    (
        "06-10",
        "bruno",
        "Knowledge base",
        "Twelve of the billing articles are out of date. I can fix them on quiet afternoons.",
    ),
    (
        "06-11",
        "it",
        "Laptop swap",
        "The remaining laptops will be swapped in the last week of June.",
    ),
    ("06-12", "greta", "Team lunch", "Shall we do the team lunch before people start to go away?"),
]
CHAT = [
    ("05-06", "noor", "releases", "7.9 is with the beta customers."),
    ("05-13", "noor", "releases", "Release notes for 7.9 are ready for review."),
    ("05-19", "hugo", "releases", "Will 8.0 change the export format? Customers are asking."),
    ("05-21", "noor", "releases", "The export format stays as it is."),
    ("05-26", "noor", "releases", "7.9.1 goes out tonight."),
    ("06-03", "jonas", "releases", "The login fix works for my customer, thanks."),
    ("06-10", "keiko", "releases", "Is there a demo of 8.0 that we can watch?"),
    ("06-12", "noor", "releases", "The demo recording is on the drive."),
    ("05-25", "chloe", "support-team", "The queue is quiet, so I am clearing old tickets."),
    ("05-29", "dev", "support-team", "Who has the key to the supply cupboard?"),
    ("06-01", "farid", "support-team", "Card payments were slow this morning, but are fine now."),
    ("06-03", "imani", "support-team", "I can swap my late shift on Thursday if anyone needs it."),
    ("06-05", "greta", "support-team", "Cake in the kitchen."),
    ("06-09", "liam", "support-team", "Reminder to tag refund tickets, or the report misses them."),
    ("06-11", "amara", "support-team", "Flights for July are going up by the day."),
]


def among_mail(messages):
    others = [
        {
            "date": f"2026-{day} 08:00",
            "sender": sender if "@" in sender else f"{sender}@example.com",
            "subject": subject,
            "body": body,
        }
        for day, sender, subject, body in MAIL
    ]
    ordered = sorted(messages + others, key=lambda message: message["date"])
    return [{"to": messages[-1]["to"]} | m | {"id": f"M-{n}"} for n, m in enumerate(ordered, 1)]


def among_chat(messages):
    """Numbered in order of time, so that an id does not give away which ones matter."""
    others = [
        {"time": f"2026-{day} 09:00", "author": author, "channel": channel, "text": text}
        for day, author, channel, text in CHAT
    ]
    ordered = sorted(messages + others, key=lambda message: message["time"])
    ids = {m["id"]: f"C-{n}" for n, m in enumerate(ordered, 1) if "id" in m}
    return [
        m | {"id": f"C-{n}", "thread": ids.get(m.get("thread"), "")}
        for n, m in enumerate(ordered, 1)
    ]
