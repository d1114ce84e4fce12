"""A ledger of three pages, and a chat in which one correction is itself corrected."""

DEPARTMENTS = ["Engineering", "Marketing", "Sales", "Support"]
PAYEES = ["Nimbus Hosting", "Harbour Hotel", "Paper & Pen", "Lantern Events", "Northline Rail"]
USERS = [
    {"id": "me", "name": "Alex Moreau", "title": "Analyst"},
    {"id": "hana", "name": "Hana Sato", "title": "Controller"},
    {"id": "piet", "name": "Piet Claes", "title": "Office manager"},
]


def ledger(rng):
    def row(department, **more):
        date = f"2026-{rng.randint(1, 3):02}-{rng.randint(2, 28):02}"
        entry = {"date": date, "department": department, "counterparty": rng.choice(PAYEES)}
        return entry | {"amount": -rng.randrange(400, 4000, 10), "currency": "USD"} | more

    rows = [row(department) for department in DEPARTMENTS * 4]
    rows += [row(department, currency="EUR") for department in rng.sample(DEPARTMENTS, 3)]
    for bought in rng.sample(rows[:16], 2):
        rows.append(
            bought
            | {"date": "2026-03-30", "amount": -bought["amount"] // 5, "description": "Refund"}
        )
    rows += [
        row(rng.choice(DEPARTMENTS), date=d) for d in ("2025-12-30", "2026-03-31", "2026-04-01")
    ]
    rows.sort(key=lambda entry: entry["date"])
    return [{"id": f"TX-{n}"} | entry for n, entry in enumerate(rows, 501)]


def conversation(moved, first, final, raised, refused, extra):
    lines = [
        (
            "",
            "piet",
            f"{moved['id']} is booked to {moved['department']}, but I think it was for {first}.",
        ),
        ("P-1", "hana", f"Agreed, count {moved['id']} under {first}."),
        ("", "piet", f"{raised} asks for ${extra:,} more in its Q1 budget."),
        ("P-3", "hana", f"Agreed: the Q1 budget of {raised} goes up by ${extra:,}."),
        ("", "piet", f"{refused} asks for $2,000 more in its Q1 budget."),
        ("P-5", "hana", "No, that one stays as it is."),
        (
            "P-1",
            "hana",
            f"I have now seen the order, and I was wrong. Count {moved['id']} under {final}.",
        ),
        ("", "piet", "A reminder that April's receipts are due on the 30th."),
    ]
    messages = [
        {"id": f"P-{n}", "channel": "finance", "time": f"2026-04-02T{8 + n:02}:15"}
        | {"thread": thread, "author": author, "text": text}
        for n, (thread, author, text) in enumerate(lines, 1)
    ]
    channel = {"id": "finance", "name": "finance", "members": [user["id"] for user in USERS]}
    return {"users": USERS, "channels": [channel], "messages": messages}


def generate(rng):
    rows = ledger(rng)
    days = sorted({row["date"] for row in rows if row["currency"] == "EUR"} | {"2026-04-08"})
    rates = {day: rng.randint(104, 119) / 100 for day in days}
    quarter = [row for row in rows if "2026-01-01" <= row["date"] <= "2026-03-31"]
    moved = rng.choice([row for row in quarter if row["currency"] == "EUR"])
    first, final = rng.sample([d for d in DEPARTMENTS if d != moved["department"]], 2)
    spent = dict.fromkeys(DEPARTMENTS, 0)
    for row in quarter:
        rate = rates[row["date"]] if row["currency"] == "EUR" else 1
        spent[final if row is moved else row["department"]] -= row["amount"] * rate

    # The raise brings one department back within its budget. The refusal leaves another over.
    raised, refused, *_ = order = rng.sample(DEPARTMENTS, 4)
    margins = dict(zip(order, (-800, -1100, 900, rng.choice([-600, 1500])), strict=True))
    booked = {d: round(spent[d] + margins[d], -2) for d in DEPARTMENTS}
    extra = rng.randrange(1500, 3000, 250)
    budgets = [
        {
            "id": f"B-{period}-{d[:3].upper()}",
            "department": d,
            "period": period,
            "amount": booked[d] + step,
        }
        for period, step in (("2026-Q1", 0), ("2026-Q2", 1200))
        for d in DEPARTMENTS
    ]
    quotes = [
        {"id": f"FX-{n}", "date": day, "base": "EUR", "quote": "USD", "rate": rate}
        for n, (day, rate) in enumerate(rates.items(), 1)
    ]
    answers = {d: {"budget": booked[d], "spent": spent[d]} for d in DEPARTMENTS}
    answers[raised]["budget"] += extra
    return {
        "data/finance.json": {"transactions": rows, "budgets": budgets, "rates": quotes},
        "data/chat.json": conversation(moved, first, final, raised, refused, extra),
        "hidden/answers.json": {
            d: a | {"remaining": a["budget"] - a["spent"]} for d, a in answers.items()
        },
    }
