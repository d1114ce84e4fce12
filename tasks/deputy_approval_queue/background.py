"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 4, 20) + timedelta(days=n) for n in range(57)]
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


def among_chat(rng, messages, topics):
    others = []
    for n, (author, channel, text, *reply) in enumerate(drawn(rng, CHAT, topics, 260)):
        post = {"time": moment(rng), "author": author}
        post |= {"to": channel[1:]} if channel.startswith("@") else {"channel": channel}
        others.append(post | {"id": f"post-{n}", "text": text})
        if reply:
            later = post["time"][:-2] + "59"
            others.append(
                post | {"thread": f"post-{n}", "time": later, "author": reply[0], "text": reply[1]}
            )
    return numbered("C", "time", messages + others)
