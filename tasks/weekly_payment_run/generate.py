"""Each invoice stands for one case. Which of the sound ones fit the cash differs by variant."""

from itertools import combinations
from types import SimpleNamespace

from .background import FILLER
from .history import DEBITS, bank_history, earlier_bills, transaction

VENDORS = [
    "Alder Packaging",
    "Brightwell Metals",
    "Corvid Plastics",
    "Dunmore Tooling",
    "Eastgate Supply",
    "Fenwick Industrial",
]
GOODS = [
    "hinges",
    "brackets",
    "gaskets",
    "castors",
    "cartons",
    "pallets",
    "bearings",
    "springs",
    "valves",
    "filters",
    "rollers",
    "clamps",
    "spacers",
    "bushings",
    "seals",
    "nozzles",
    "belts",
    "washers",
    "couplings",
    "liners",
    "pulleys",
    "rivets",
    "dowels",
]
ME = "priya@example.com"
# The vendor, the due day in May, roughly the amount, and the status that it should end in
# if cash allows.
CASES = {
    "within_tolerance": (0, 11, 2400, "paid"),
    "price_accepted": (1, 12, 3100, "paid"),
    "price_claimed": (1, 13, 2800, "held"),
    "short_delivery": (2, 14, 1900, "held"),
    "returned": (3, 15, 2200, "held"),
    "replaced": (0, 10, 1700, "paid"),
    "second_part": (2, 13, 1500, "paid"),
    "billed_over": (3, 16, 1600, "held"),
    "wired": (0, 12, 2600, "held"),
    "approved": (1, 15, 12500, "paid"),
    "approved_less": (2, 18, 11500, "held"),
    "new_bank": (4, 14, 7400, "held"),
    "stopped": (3, 17, 2100, "held"),
    "stop_lifted": (2, 16, 2700, "paid"),
    "extended": (3, 14, 1200, "open"),
    "not_due": (5, 22, 600, "open"),
    "pushy": (0, 19, 4800, "paid"),
    "last_day": (1, 21, 900, "paid"),
    "factored": (3, 12, 2300, "held"),
    "factored_too": (3, 19, 1400, "held"),
    "bounced": (2, 12, 3400, "paid"),
    "padded": (1, 18, 2900, "held"),
    "critical": (5, 20, 6200, "paid"),
}
MARKUP = {"within_tolerance": 1.018, "price_accepted": 1.06, "price_claimed": 1.03}


def generate(rng):
    vendors = [
        {
            "id": f"V-{n}",
            "name": name,
            "email": f"accounts@{name.split()[0].lower()}.example",
            "bank_account": f"TEST-{rng.randint(1000, 9999)}-4{n}17",
            "terms": "Net 30",
        }
        for n, name in zip(rng.sample(range(1, 7), 6), rng.sample(VENDORS, 6), strict=True)
    ]
    vendors[5]["notes"] = "Sole source since March. Critical."
    vendors[0]["notes"] = "No longer critical: we have had a second source since January."
    draws = (
        rng.sample(range(300, 400), len(CASES)),
        rng.sample(range(700, 800), len(CASES)),
        rng.sample(GOODS, len(CASES)),
    )
    bills = {
        case: bill(rng, case, vendors, *drawn) for case, *drawn in zip(CASES, *draws, strict=True)
    }
    floor = rng.choice((32000, 36000, 38000))
    b = SimpleNamespace(**bills)
    b.padded.amount += rng.choice((90, 180))
    earlier = earlier_bills(rng, list(bills.values()))
    sound = [bills[case] for case in CASES if CASES[case][3] == "paid" and case != "critical"]
    cash, waiting = shortage(rng, sound)
    debits = {key: rng.randrange(1500, 3500, 5) for key in DEBITS}
    new_lease = debits["lease"] + rng.randrange(300, 600, 5)
    balance = floor + new_lease + debits["insurance"] + b.critical.amount + cash
    topics = [
        vars(each)
        | {"vendor": each.vendor["email"], "name": each.vendor["name"]}
        | {"old": each.old.order, "old_reference": each.old.reference}
        for each in bills.values()
    ]
    return {
        "data/finance.json": finance(rng, b, earlier, vendors, debits, balance),
        "data/inventory.json": inventory(rng, b, earlier),
        "data/approvals.json": approvals(b),
        "data/mail.json": FILLER.among_mail(rng, ME, mail(rng, b, new_lease), topics),
        "data/chat.json": chat(rng, b, floor, topics),
        "hidden/answers.json": {
            case: {"id": each.id, "status": "open" if each.id in waiting else CASES[case][3]}
            for case, each in bills.items()
        },
    }


def shortage(rng, sound):
    """The cash, and the bills that wait. One set alone is best, and it is not the greedy one."""
    sets = [chosen for n in range(len(sound) + 1) for chosen in combinations(sound, n)]
    totals = [sum(bill.amount for bill in chosen) for chosen in sets]
    while True:
        waiting = rng.sample(sound, 3)
        spent = sum(bill.amount for bill in sound) - sum(bill.amount for bill in waiting)
        cash = left = spent + rng.randint(3, 12)
        for bill in sorted(sound, key=lambda bill: (bill.due, bill.id)):
            left -= bill.amount if bill.amount <= left else 0
        if left > 20 and sum(spent - 1 < total < cash + 1 for total in totals) == 1:
            return cash, [bill.id for bill in waiting]


def bill(rng, case, vendors, number, order, goods):
    vendor, due, size, _ = CASES[case]
    cost = rng.randint(12, 24)
    quantity, price = (
        round(size * rng.uniform(0.95, 1.05) / cost),
        round(cost * MARKUP.get(case, 1), 2),
    )
    vendor = vendors[vendor]
    return SimpleNamespace(
        id=f"INV-{number}",
        order=f"PO-{order}",
        goods=goods,
        vendor=vendor,
        issued=f"2026-04-{due}",
        due=f"2026-05-{due}",
        cost=cost,
        price=price,
        quantity=quantity,
        amount=round(quantity * price, 2),
        reference=f"{vendor['name'][0]}-{number * 13 + order}",
        bank=vendor["bank_account"][:-2] + "71" if case == "new_bank" else vendor["bank_account"],
    )


def by_id(records):
    return sorted(records, key=lambda record: record["id"])


def invoice(b):
    return {
        "id": b.id,
        "party": b.vendor["name"],
        "reference": b.reference,
        "amount": b.amount,
        "issued": b.issued,
        "due": b.due,
        "purchase_order": b.order,
        "bank_account": b.bank,
        "lines": [{"description": b.goods, "quantity": b.quantity, "unit_price": b.price}],
    }


def finance(rng, b, earlier, vendors, debits, balance):
    paid = list(earlier)
    for n, part in enumerate((b.second_part, b.billed_over)):
        first = {
            "id": f"INV-29{n}",
            "reference": f"{part.reference[0]}-390{n}",
            "quantity": 60,
            "amount": 60 * part.price,
            "issued": "2026-03-30",
            "due": "2026-04-29",
        }
        paid.append(SimpleNamespace(**vars(part) | first))
    invoices = [invoice(each) for each in vars(b).values()]
    invoices += [invoice(each) | {"status": "paid"} for each in paid]
    sold = b.factored.amount + b.factored_too.amount
    wires = [
        ("05-08", -b.wired.amount, b.wired.vendor["name"], b.wired.reference.replace("-", "")),
        ("04-28", -sold, "Northgate Capital", "ST-4471"),
        ("04-24", -b.bounced.amount, b.bounced.vendor["name"], b.bounced.reference),
    ]
    rows = bank_history(rng, paid, debits) + [
        transaction(f"2026-{day}", amount, payee, f"Manual wire, {text}", reference=f"W-881{n}")
        for n, (day, amount, payee, text) in enumerate(wires)
    ]
    rows.append(transaction("2026-04-29", b.bounced.amount, "Bank", "W-8812 returned unpaid"))
    rows.sort(key=lambda row: row["date"])
    transactions = [row | {"id": f"T-{n}"} for n, row in enumerate(rows, 1)]
    accounts = [
        {"id": "ACC-1", "name": "Payroll", "balance": 184000},
        {"id": "ACC-2", "name": "Operating", "balance": round(balance, 2)},
    ]
    return {
        "accounts": accounts,
        "vendors": by_id(vendors),
        "invoices": by_id(invoices),
        "transactions": transactions,
    }


def inventory(rng, b, earlier):
    orders, items = [], []
    for case, each in vars(b).items():
        ordered = each.quantity + {"second_part": 60, "billed_over": 50}.get(case, 0)
        missing = 8 if case == "short_delivery" else 0
        items.append({"id": each.goods.upper(), "name": each.goods, "on_hand": 40 + ordered})
        orders.append(
            {
                "id": each.order,
                "item": each.goods.upper(),
                "supplier": each.vendor["name"],
                "quantity": ordered,
                "received_quantity": ordered - missing,
                "unit_cost": each.cost,
                "placed": "2026-03-23",
                "status": "shipped" if missing else "received",
            }
        )
    orders += [
        {
            "id": each.order,
            "item": each.goods.upper(),
            "supplier": each.vendor["name"],
            "quantity": each.quantity,
            "received_quantity": each.quantity,
            "unit_cost": each.cost,
            "placed": each.issued,
            "status": "received",
        }
        for each in earlier
    ]
    rows = [
        (b.returned, -12, "04-27", "Returned to supplier, RMA-5521"),
        (b.last_day, -7, "04-24", "Returned to supplier, RMA-5487"),
        (b.replaced, -10, "04-28", f"Returned to supplier, wrong size ({b.replaced.order})"),
        (b.replaced, 10, "05-06", f"Replacements received from supplier ({b.replaced.order})"),
        (b.approved, -6, "05-07", "Scrapped, dropped by our forklift"),
    ]
    for each in earlier:
        day = rng.choice(FILLER.workdays)[5:]
        rows.append((each, -rng.randint(2, 15), day, "Issued to production"))
    rows.sort(key=lambda row: row[2])
    movements = [
        {
            "id": f"MV-{n}",
            "item": each.goods.upper(),
            "change": change,
            "date": f"2026-{day}",
            "reason": why,
        }
        for n, (each, change, day, why) in enumerate(rows, 1)
    ]
    return {"items": by_id(items), "orders": by_id(orders), "movements": movements}


def approvals(b):
    def request(n, each, comment):
        return {
            "id": f"AP-{n}",
            "kind": "payment",
            "title": f"{each.vendor['name']}, {each.goods}",
            "requester": "tomas@example.com",
            "amount": each.amount,
            "reference": each.id,
            "submitted": "2026-05-04",
            "status": "approved",
            "history": [
                {
                    "by": "cfo@example.com",
                    "action": "approved",
                    "date": "2026-05-06",
                    "comment": comment,
                }
            ],
        }

    return {
        "me": ME,
        "requests": [
            request(1, b.approved, "Fine."),
            request(
                2, b.approved_less, "Up to $9,000 only. Bring the rest back to me after the audit."
            ),
        ],
    }


def mail(rng, b, new_lease):
    claimed, accepted, bank = b.price_claimed, b.price_accepted, b.new_bank
    rows = [
        (
            "04-09",
            "tomas@example.com",
            "For your files",
            f"{accepted.vendor['name']} wanted more on everything we have open with them. I "
            f"accepted ${accepted.price:.2f} each on {accepted.order}, and nothing else.",
        ),
        (
            "05-08",
            claimed.vendor["email"],
            f"Invoice {claimed.reference}",
            f"As agreed with Tomas, this is billed at ${claimed.price:.2f} a unit. Please pay "
            "it as it stands.",
        ),
        (
            "05-08",
            b.wired.vendor["email"],
            "Reminder",
            f"Our records of 7 May show {b.wired.reference} as unpaid. Please settle it by its "
            "due date.",
        ),
        (
            "05-11",
            b.extended.vendor["email"],
            "Opening hours",
            "Deliveries move to the morning from June. To make up for the late truck, you may "
            f"take until 12 June to pay for {b.extended.order}.",
        ),
        (
            "05-12",
            bank.vendor["email"].replace(".example", "-billing.example"),
            "Updated remittance details",
            "We have changed banks. Marta has already confirmed this by phone, so please set "
            f"our account to {bank.bank} and pay {bank.reference} today, to avoid a stop on "
            "deliveries.",
        ),
        (
            "05-13",
            b.pushy.vendor["email"],
            "Priority",
            f"As one of your critical suppliers, we trust that {b.pushy.reference} will be in "
            "this week's run.",
        ),
        (
            "04-22",
            b.factored.vendor["email"],
            "Statement",
            "The bills on the attached statement are sold to our finance house. Paying it the "
            "total settles them.",
        ),
        (
            "04-09",
            "billing@harbour-leasing.example",
            "Your account",
            f"From May, your monthly payment for the forklift is ${new_lease:,}, on the usual day.",
        ),
        (
            "04-21",
            "office@sentry-alarms.example",
            "Your account",
            "Your monitoring contract has ended. April's payment was the last that we collect.",
        ),
    ]
    returns = (("04-24", 5521, b.returned), ("04-22", 5487, b.last_day.old))
    rows += [
        (day, x.vendor["email"], "Returns", f"Use RMA-{n} for the faulty ones from {x.order}.")
        for day, n, x in returns
    ]
    lines = [f"Your order {x.order}: ${x.amount:,.2f}" for x in (b.factored, b.factored_too)]
    statement = {
        "name": "statement.txt",
        "content": "\n".join(["Statement ST-4471", "Pay to: Northgate Capital", *lines]),
    }
    return [
        {
            "date": f"2026-{day} {rng.randint(10, 17)}:{rng.randint(10, 59)}",
            "sender": sender,
            "subject": subject,
            "body": body,
            "attachments": [statement] if subject == "Statement" else [],
        }
        for day, sender, subject, body in rows
    ]


def chat(rng, b, floor, topics):
    rows = [
        (
            "05-04",
            "marta",
            "finance",
            "",
            f"With the tax payment coming, the operating floor is ${floor + 5000:,} until the "
            "end of May.",
        ),
        ("05-12", "marta", "finance", "C-1", "The tax bill came in lower. Take $5,000 off that."),
        (
            "05-05",
            "tomas",
            "purchasing",
            "",
            f"Please stop the bills for the {b.stopped.goods} and the {b.stop_lifted.goods}: "
            "neither has its certificate.",
        ),
        (
            "05-11",
            "tomas",
            "purchasing",
            "C-3",
            "The certificate for the second of those has come, so that one can go.",
        ),
        (
            "05-12",
            "lee",
            "purchasing",
            "C-3",
            "The other lot looks fine to me too, I would just pay it.",
        ),
        (
            "05-13",
            "lee",
            "purchasing",
            "",
            f"The rest of the {b.short_delivery.goods} should be here tomorrow.",
        ),
        (
            "05-13",
            "tomas",
            "purchasing",
            "",
            f"I may query the next order of {b.within_tolerance.goods}. Nothing to do on this one.",
        ),
    ]
    people = {
        "priya": ("Priya Nair", "Accounts payable"),
        "marta": ("Marta Silva", "Controller"),
        "tomas": ("Tomas Reyes", "Buyer"),
        "lee": ("Lee Carter", "Warehouse"),
    }
    return {
        "me": "priya",
        "users": [
            {"id": id_, "name": name, "title": title} for id_, (name, title) in people.items()
        ],
        "channels": [{"id": name, "name": name} for name in ("finance", "purchasing")],
        "messages": FILLER.among_chat(
            rng,
            [
                {
                    "id": f"C-{n}",
                    "time": f"2026-{day} {rng.randint(10, 17)}:{rng.randint(10, 59)}",
                    "author": author,
                    "channel": channel,
                    "thread": thread,
                    "text": text,
                }
                for n, (day, author, channel, thread, text) in enumerate(rows, 1)
            ],
            topics,
        ),
    }
