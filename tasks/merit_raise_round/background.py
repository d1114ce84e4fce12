"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 2, 9) + timedelta(days=n) for n in range(40)]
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
    ("victor", "Calibration", "We have {n} pages of peer feedback on {name} in the folder."),
    ("victor", "Next year", "For 2027 I would like a simpler rating scale. See slide {n}."),
    ("victor", "Architecture", "I liked the design that {name} wrote, above all section {n}."),
    ("tess", "Desk plan", "{name} would like to move to desk {n}, by the window."),
    ("tess", "Conference", "{name} is giving a talk of {n} minutes in June."),
    ("omar", "Interview panel", "{name} will join the panel for {n} interviews."),
    ("omar", "On-call rota", "{name} took {n} pages at short notice. It does not affect pay."),
    ("people-desk", "Records", "{name} has updated an emergency contact."),
    ("people-desk", "Notice received", "{other} in Sales has resigned, and leaves in {n} weeks."),
    ("facilities", "Boston office", "{name} has a visitor's badge for {n} days in Boston."),
    ("recruiting", "Salary survey", "New market data comes in {n} weeks, for next year's bands."),
]
CHAT = [
    ("omar", "eng-managers", "Can {first} review change 4{n}?", "tess", "Yes, after lunch."),
    ("omar", "eng-managers", "The staging cluster is down for {n} minutes."),
    ("tess", "eng-managers", "{first} has fixed {n} flaky tests this week."),
    ("tess", "eng-managers", "Who is on call in week {n}?", "omar", "{first}, I think."),
    ("victor", "eng-managers", "{n} people have yet to write their goals for the quarter."),
    ("victor", "@rosa", "I will be {n} minutes late for our meeting."),
    ("omar", "@rosa", "{first} has {n} questions about the dental plan."),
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
