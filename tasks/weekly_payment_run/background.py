"""Everyday mail and chat that decide nothing, among which the deciding messages must be found."""

MAIL = [
    (
        "04-14",
        "accounts@alder.example",
        "New catalogue",
        "Our summer catalogue is out. Prices for open orders do not change.",
    ),
    (
        "04-20",
        "accounts@corvid.example",
        "Remittance advice",
        "Please quote our invoice number with every payment.",
    ),
    ("04-22", "accounts@dunmore.example", "Trade fair", "Come and see us at stand 14 in June."),
    ("04-27", "bank", "Planned maintenance", "Online banking will be unavailable on Sunday night."),
    (
        "04-29",
        "accounts@fenwick.example",
        "New account manager",
        "Jo Park takes over your account from May.",
    ),
    ("05-04", "marta", "Month end", "April is closed. Thank you all for the quick turnaround."),
    (
        "05-05",
        "accounts@brightwell.example",
        "Customer survey",
        "Tell us how we are doing. It takes two minutes.",
    ),
    (
        "05-06",
        "auditors",
        "Sample request",
        "We will ask for twenty purchase invoices from the first quarter.",
    ),
    ("05-07", "accounts@eastgate.example", "Holiday closure", "Our warehouse is closed on 25 May."),
    (
        "05-08",
        "tomas",
        "Next quarter",
        "I am asking all suppliers for 45-day terms on new orders. Nothing is agreed yet.",
    ),
    (
        "05-11",
        "accounts@alder.example",
        "Pallet collection",
        "We will collect our empty crates with the next delivery.",
    ),
    ("05-11", "payroll", "May payroll", "The payroll account is funded for the 28th."),
    (
        "05-12",
        "accounts@corvid.example",
        "Paperless billing",
        "From July we will send invoices by mail only, not by post.",
    ),
    (
        "05-13",
        "accounts@brightwell.example",
        "Certificate renewed",
        "Our quality certificate has been renewed for three years.",
    ),
    ("05-13", "it", "Password expiry", "Your password expires in ten days."),
]
CHAT = [
    ("04-28", "marta", "finance", "Accruals for April by Thursday, please."),
    ("05-01", "priya", "finance", "The bank feed was late, but has caught up."),
    ("05-06", "marta", "finance", "The auditors are here in the week of the 25th."),
    ("05-07", "priya", "finance", "This week's run is done."),
    ("05-08", "marta", "finance", "I sent one urgent wire by hand today."),
    (
        "05-11",
        "marta",
        "finance",
        "A large customer has promised to pay next week. Do not count on it.",
    ),
    ("05-13", "marta", "finance", "Who has the projector?"),
    ("04-29", "lee", "purchasing", "Bay 2 is closed for repairs until Monday."),
    ("05-06", "tomas", "purchasing", "I am visiting two new suppliers on Friday."),
    ("05-07", "lee", "purchasing", "The stock count is on the 29th."),
    ("05-08", "tomas", "purchasing", "Freight rates are up again."),
    ("05-11", "lee", "purchasing", "We are running out of shelf space in aisle 4."),
    ("05-12", "tomas", "purchasing", "Please send me your wishes for the third quarter."),
    ("05-13", "lee", "purchasing", "The forklift is back from its service."),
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
