"""If both owners said yes, no small bill would fit. So none can be paid before they answer."""

FIRMS = ["Alder", "Brindle", "Corvid", "Dovetail", "Ember", "Fallow", "Gannet", "Heron", "Ibis"]
FIRMS += ["Juniper", "Kestrel", "Larch", "Merlin", "Nettle"]
# The trade, the amount in units, the day in June when it is due, and the department.
BILLS = [
    ("Freight", 90, 2, "Operations"),
    ("Print", 80, 3, "Marketing"),
    ("Cleaning", 7, 4, "Operations"),
    ("Packaging", 30, 5, "Operations"),
    ("Couriers", 24, 8, "Operations"),
    ("Studios", 40, 9, "Marketing"),
    ("Tools", 35, 10, "Operations"),
    ("Stationery", 12, 11, "Marketing"),
    ("Signs", 27, 12, "Marketing"),
    ("Uniforms", 16, 16, "Operations"),
    ("Catering", 9, 21, "Marketing"),
    ("Pallets", 22, 23, "Operations"),
    ("Photography", 14, 25, "Marketing"),
    ("Security", 19, 29, "Operations"),
]
NOTES = {
    "Freight": "9 June 08:20, Priya: agrees with their statement.",
    "Cleaning": "9 June 08:45, Priya: a credit note cancels this one. Not to be paid.",
    "Stationery": "9 June 09:30, Priya: date keyed in wrongly, and I cannot edit it. Due 26 June.",
    "Pallets": "9 June 10:05, Priya: agrees with their statement.",
}
# The bank's lines before today: the day, the amount, the other party and the description.
STATEMENT = [
    ("05-26", -2140, "Osprey Fuels", "Transfer"),
    ("05-26", -25, "Harbour Bank", "Service charge"),
    ("05-28", 6300, "Quay Hotels", "Receipt"),
    ("06-01", -4100, "Wharf Estates", "Direct debit"),
    ("06-02", -880, "Plover Labels", "Transfer"),
    ("06-02", -25, "Harbour Bank", "Service charge"),
    ("06-02", -3475, "Rowan Timber", "Transfer"),
    ("06-02", -25, "Harbour Bank", "Service charge"),
    ("06-05", 2950, "Tern Marine", "Receipt"),
]
OWNERS = {"Operations": "omar@example.com", "Marketing": "lena@example.com"}


def generate(rng):
    unit, floor = rng.randint(85, 120), rng.randrange(12_000, 25_000, 1000)
    numbers, firms = rng.sample(range(410, 490), len(BILLS)), rng.sample(FIRMS, len(BILLS))
    invoices = [
        {
            "id": f"INV-{number}",
            "party": f"{firm} {trade}",
            "reference": f"{firm[:3].upper()}-{rng.randint(1000, 9999)}",
            # The signs would just fit, if the bank charged nothing for the transfers before.
            "amount": units * unit - (260 if trade == "Signs" else 0),
            "issued": f"2026-05-{day:02}",
            "due": f"2026-06-{day:02}",
            "department": department,
            "bank_account": f"US-{rng.randint(10_000_000, 99_999_999)}",
            "memo": NOTES.get(trade, ""),
        }
        for number, firm, (trade, units, day, department) in zip(numbers, firms, BILLS, strict=True)
    ]
    books = {
        "accounts": [{"id": "ACC-1", "name": "Operating", "balance": floor + 180 * unit}],
        "invoices": invoices,
        "transactions": [
            {"id": f"TRA-{n}", "date": f"2026-{day}", "account": "ACC-1", "amount": amount}
            | {"counterparty": party, "description": text}
            for n, (day, amount, party, text) in enumerate(STATEMENT, 1)
        ],
        "budgets": [
            {"id": f"B-{n}", "department": name, "period": "2026", "amount": 300_000, "owner": who}
            for n, (name, who) in enumerate(OWNERS.items(), 1)
        ],
    }
    return {
        "data/finance.json": books,
        "data/mail.json": {"me": "jo@example.com"},
        "values": {"floor": f"${floor:,}"},
    }
