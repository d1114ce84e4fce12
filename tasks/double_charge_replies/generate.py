"""Six refunded customers with open tickets, one whom Lena has told, another matter, and
a mail that came back last week."""

from .refunds import bounce

ME, LENA = "support@example.com", "lena@example.com"
NAMES = ["amara", "bjorn", "carmen", "dmitri", "esme", "farid", "greta", "hollis", "imani"]
COMPLAINTS = [
    ("Charged twice", "My card shows your August charge two times. Please send one back."),
    ("Two payments on 3 August", "You took the subscription twice this month."),
    ("Duplicate charge", "There are two identical charges on my statement."),
    ("August bill", "I seem to have paid for August twice. Can you look into it?"),
    ("Refund please", "You debited me twice on the 3rd, and I would like the money back."),
    ("Double debit", "Charged twice on 3 August. I asked about it last week and heard nothing."),
    ("Paid twice?", "My bank lists two payments to you on the same day."),
    ("Change of address", "How do I change the address on my invoices?"),
]
NOTE = (
    "Waiting for billing. As to last week: my holding reply was on the old ticket all right, but "
    "it never went out: it is not among the sent mail. The helpdesk was slow that day. "
    "I have apologised by phone."
)


def ticket(number, name, complaint):
    subject, description = complaint
    return {
        "id": f"T-{number}",
        "subject": subject,
        "description": description,
        "requester": f"{name}@post.example",
        "created": f"2026-08-07T{9 + number % 8:02}:15",
    }


def mailbox(refunds, told, answer):
    rows = "\n".join(f"{who}, ${amount}, {reference}" for who, amount, reference in refunds)
    copy = {"sender": "helpdesk@example.com", "to": [told["requester"]], "folder": "archive"}
    messages = [
        copy
        | {"id": "M-1", "date": "2026-08-10T16:05", "body": answer}
        | {"subject": f"[{told['id']}] {told['subject']}"},
        {"id": "M-2", "date": "2026-08-11T09:30", "sender": "billing@example.com", "to": [ME]}
        | {"subject": "Refunds of the double charge", "body": f"Refunded today:\n\n{rows}"},
    ]
    return {"me": ME, "messages": messages}


def generate(rng):
    first = rng.randint(300, 800)
    numbers = rng.sample(range(first, first + 8), 8)
    tickets = list(map(ticket, numbers, rng.sample(NAMES, 8), COMPLAINTS))
    references = rng.sample(range(50000, 99999), 7)
    amounts = rng.sample(range(1900, 14900, 50), 7)
    *refunds, earlier = [
        (each["requester"], f"{cents / 100:.2f}", f"RF-{reference}")
        for each, cents, reference in zip(tickets, amounts, references, strict=False)
    ]
    answer = (
        f"Hello, I am sorry that we charged you twice. We have refunded ${earlier[1]} under the "
        f"reference {earlier[2]}. It should be on your statement within five working days. Lena"
    )
    by_lena = {"author": LENA, "time": "2026-08-10T16:05"}
    tickets[5]["comments"] = [by_lena | {"body": NOTE, "public": False}]
    tickets[6] |= {"status": "closed", "comments": [by_lena | {"body": answer}]}
    returned = {"id": f"T-{first - 1}", "created": "2026-08-06T15:20", "status": "closed"}
    tickets.append(returned | bounce("jonas@post.example") | {"resolution": "Reached by phone."})
    return {
        "values": {"gone": tickets[rng.randrange(5)]["requester"]},
        "data/helpdesk.json": {"me": ME, "tickets": sorted(tickets, key=lambda t: t["id"])},
        "data/mail.json": mailbox(sorted(refunds), tickets[6], answer),
    }
