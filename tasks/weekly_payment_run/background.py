"""Everyday messages that decide nothing, too many to read. They name the same people and
things as the deciding ones, so a search narrows the field and does not give the answer."""

from datetime import date, timedelta

DAYS = [date(2026, 4, 1) + timedelta(days=n) for n in range(43)]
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
# `old` is an earlier order for the same goods, long since paid.
MAIL = [
    ("{vendor}", "Order {order}", "The {goods} on {order} were packed in {n} crates."),
    ("{vendor}", "Your account", "Thank you for settling {old_reference}, for order {old}."),
    ("{vendor}", "Your account", "Please quote {reference} when you pay it."),
    ("{vendor}", "Prices", "New orders of {goods} will cost {n}% more from July."),
    ("{vendor}", "Opening hours", "Our office closes at 15:00 on Fridays from June."),
    ("{vendor}", "Returns", "Please keep the crates from {order}. We will collect them."),
    ("{vendor}", "Order {old}", "We gave you {n} more days to pay for {old}, as a one-off."),
    ("{vendor}", "Statement", "Your statement for March shows {old_reference} as our last bill."),
    ("tomas", "For your files", "The auditors asked about {old}. I accepted the price on that."),
    ("tomas", "{name}", "They want {n}% more for future {goods}. I have not answered yet."),
    ("tomas", "Terms", "I am asking {name} for 45 days on new orders. Nothing is agreed."),
    ("lee", "Goods in", "The delivery note for {order} is in tray {n}."),
    ("auditors", "Sample request", "Please send the papers for {old_reference} from {name}."),
    ("marta", "Accruals", "The {goods} from {name} belong in cost centre {n}."),
    ("service@bank.example", "Your account", "Online banking is off for {n} minutes on Sunday."),
]
CHAT = [
    (
        "tomas",
        "purchasing",
        "Did we stop the bill for {old} back then?",
        "priya",
        "No, it is paid.",
    ),
    ("tomas", "purchasing", "I may ask for {n} samples with the next order of {goods}."),
    ("tomas", "purchasing", "Who signed for {order}?", "lee", "I did, at bay {n}."),
    ("tomas", "purchasing", "I am seeing {name} about {goods} in {n} days."),
    ("lee", "purchasing", "The {goods} have moved to aisle {n}."),
    ("lee", "purchasing", "Is there a data sheet for the {goods}?", "tomas", "I will ask {name}."),
    ("marta", "finance", "What did we spend on {goods} last quarter?", "priya", "I will look."),
    ("marta", "finance", "A customer has promised ${n},000 next week. Do not count on it."),
    ("marta", "finance", "The auditors are on floor {n} today, asking about {name}."),
    ("priya", "finance", "I have filed the remittance for {old_reference}."),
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
