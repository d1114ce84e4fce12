"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    (
        "05-29",
        "greg",
        "Off I go",
        "The handover note is on the drive. Good luck, and see you in September.",
    ),
    (
        "06-01",
        "cfo",
        "Quarter end",
        "Invoices for the second quarter must reach Finance by 3 July.",
    ),
    ("06-02", "facilities", "Desk moves", "Marketing moves to the third floor in July."),
    (
        "06-03",
        "agency",
        "Campaign results",
        "The spring campaign beat its target by a tenth. The report follows.",
    ),
    ("06-03", "cfo", "Travel policy", "A new travel policy starts in the third quarter."),
    ("06-05", "hr", "Mid-year reviews", "Reviews open on 22 June."),
    ("06-08", "ivan", "While the CFO is away", "Send me anything urgent this week."),
    ("06-09", "sales", "Joint webinar", "Could we do a joint webinar in September?"),
    (
        "06-10",
        "it",
        "Licence audit",
        "We are listing all software in use. Please answer the form by July.",
    ),
    ("06-11", "legal", "Logo use", "A partner is using our old logo. We have written to them."),
    ("06-12", "agency", "Autumn ideas", "We have three concepts to show you whenever it suits."),
    ("06-15", "analyst", "Forecast template", "The new template is on the drive."),
]
CHAT = [
    ("06-01", "nadia", "marketing", "I am covering for Greg from today."),
    ("06-02", "intern", "marketing", "The newsletter goes out on Thursday."),
    ("06-03", "intern", "marketing", "Who has the login for the photo library?"),
    ("06-04", "intern", "marketing", "The case study is approved by the customer."),
    ("06-05", "intern", "marketing", "Web traffic is up 8% on May."),
    ("06-08", "intern", "marketing", "The blog calendar for July is ready."),
    ("06-09", "intern", "marketing", "Does anyone know a good subtitler?"),
    ("06-10", "intern", "marketing", "The press release moves to next week."),
    ("06-11", "intern", "marketing", "Team lunch on Friday?"),
    ("06-12", "nadia", "marketing", "I will get to the approvals early next week."),
    ("06-16", "intern", "marketing", "The pricing page is live."),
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
