"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 4, 27) + timedelta(days=n) for n in range(47)]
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
    ("{who}", "Rota", "I can swap my late shift in week {n} of the rota, if anyone needs it."),
    ("{who}", "Macros", "I have drafted refund macro {n}, and would like a second pair of eyes."),
    ("{who}", "Thinking ahead", "I may want {n} days in October. There is no request yet."),
    ("{who}", "July", "My headset is due for renewal in July. Is model {n} all right?"),
    ("{who}", "Knowledge base", "{n} of the articles are out of date. I can fix them."),
    ("{who}", "A thought", "The customer on ticket 40{n} wants to withdraw the complaint."),
    ("{who}", "Equipment", "I am giving back spare laptop {n}, as I no longer need it."),
    ("hr", "Summer leave", "{n} managers have yet to decide their July requests."),
    ("quality", "Call scores", "We listened to {n} calls of {name}, and all were good."),
    ("training", "Courses", "The catalogue for the autumn has {n} new courses."),
    ("payroll", "Overtime", "{name} has {n} hours of overtime, to be paid next month."),
]
CHAT = [
    ("noor", "releases", "Build 7.9.{n} is with the beta customers."),
    ("noor", "releases", "Patch 7.8.{n} goes out tonight. Patches need no freeze."),
    ("{who}", "releases", "Is bug 3{n} fixed in 8.0?", "noor", "Yes, it is in the notes."),
    ("{who}", "support-team", "There are {n} tickets left in the queue."),
    ("{who}", "support-team", "Who can take ticket 52{n}?", "dana", "Put it back in the queue."),
    ("{who}", "support-team", "Flights for July are up {n}% on last year."),
    ("{who}", "support-team", "My screen froze {n} times today."),
    ("{who}", "@dana", "I will be {n} minutes late tomorrow."),
    ("{who}", "@dana", "Could you look at the refund on ticket 61{n}?"),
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
