"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 9, 7) + timedelta(days=n) for n in range(28)]
WORKDAYS = [str(day) for day in DAYS if day.weekday() < 5]
CHAT = [
    ("helen", "platform", "Why did {job} take {n} minutes?", "tom", "A slow disk. It is fine now."),
    ("helen", "platform", "The {area} review moves to room {n}."),
    ("helen", "people-moves", "We have {n} applicants for the {area} role."),
    ("martin", "platform", "I have written {n} pages of notes on {area}."),
    ("sofia", "platform", "{job} logged {n} warnings.", "martin", "They are harmless."),
    ("paul", "platform", "Could we retire {job} one day?", "sofia", "Not this year."),
    ("paul", "platform", "Stand-up is {n} minutes late today."),
    ("tom", "platform", "Restore test {n} passed."),
    ("tom", "@it", "Monitor {n} in the {area} corner flickers."),
    ("helen", "@it", "Please order {n} keyboards for the {area} team."),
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
