"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    (
        "02-18",
        "victor",
        "Calibration agenda",
        "We meet on 9 March. Please bring your draft ratings and the peer feedback.",
    ),
    (
        "02-26",
        "benefits",
        "Dental plan",
        "The new dental plan starts in May. Enrolment opens next month.",
    ),
    (
        "03-02",
        "omar",
        "Interview panel",
        "Could you find us a fourth interviewer for the platform role?",
    ),
    (
        "03-03",
        "tess",
        "Conference budget",
        "Three of my team would like to go to the same conference. Is there a limit?",
    ),
    (
        "03-05",
        "finance",
        "Merit budget",
        "The budget for the round is confirmed, and covers the guidelines in full.",
    ),
    (
        "03-06",
        "recruiting",
        "Offer accepted",
        "Our candidate for the data role has accepted, and starts in June.",
    ),
    (
        "03-09",
        "facilities",
        "Boston office",
        "The second floor is ready, and badges can be collected from reception.",
    ),
    (
        "03-11",
        "omar",
        "Thanks",
        "That was the smoothest calibration we have had. Thank you for the preparation.",
    ),
    (
        "03-12",
        "survey",
        "Engagement survey",
        "The survey closes on Friday. Engineering is at 71% so far.",
    ),
    (
        "03-16",
        "omar",
        "On-call rota",
        "We are moving to weekly shifts from April. It does not affect pay.",
    ),
    ("03-16", "legal", "Handbook", "The updated handbook is ready for your review."),
    (
        "03-18",
        "victor",
        "Next year",
        "For 2027 I would like to try a simpler scale. Let us talk in the summer.",
    ),
    ("03-18", "tess", "Intern", "The intern's paperwork is signed. Who sets up the laptop?"),
    (
        "03-20",
        "recruiting",
        "Salary survey",
        "The new market data will arrive in May, in time for next year's bands.",
    ),
    ("03-20", "omar", "Offsite", "We have picked the second week of June for the offsite."),
]
CHAT = [
    ("02-25", "omar", "eng-managers", "Reviews are due on Friday, everyone."),
    ("03-03", "victor", "eng-managers", "Calibration is in the large room."),
    ("03-04", "tess", "eng-managers", "Does anyone have a good template for growth plans?"),
    ("03-06", "omar", "eng-managers", "The release is out, with no rollbacks."),
    ("03-10", "victor", "eng-managers", "Thanks for yesterday. Rosa has the outcome."),
    ("03-11", "tess", "eng-managers", "When may we tell people?"),
    ("03-12", "rosa", "eng-managers", "The system tells them once I enter the changes."),
    ("03-13", "omar", "eng-managers", "I need two volunteers for the careers fair."),
    ("03-17", "tess", "eng-managers", "The planning meeting moves to Thursday."),
    ("03-18", "omar", "eng-managers", "The staging cluster is down until noon."),
    ("03-19", "victor", "eng-managers", "Please finish your goals for the second quarter."),
    ("03-20", "tess", "eng-managers", "I am out on Monday morning."),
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
