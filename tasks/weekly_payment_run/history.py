"""Nine months of settled business, and the direct debits that only it reveals."""

from datetime import date, timedelta
from types import SimpleNamespace

# Payee, purpose, day of the month, and the months in which the bank has taken it.
MONTHLY = ["2025-11", "2025-12", "2026-01", "2026-02", "2026-03", "2026-04"]
DEBITS = {
    "lease": ("HARBOUR LEASING", "forklift lease", 18, MONTHLY),
    "insurance": ("MERIDIAN MUTUAL", "insurance", 19, ["2025-08", "2025-11", "2026-02"]),
    "alarm": ("SENTRY ALARMS", "alarm monitoring", 15, MONTHLY),
    "phones": ("LINKWAY", "telephones", 26, MONTHLY),
    "water": ("CITY WATER", "water rates", 20, ["2025-09", "2025-12", "2026-03"]),
}


def earlier_bills(rng, bills):
    """Gives each open bill a paid one for the same goods, as `.old`."""
    earlier = []
    for n, bill in enumerate(bills):
        issued = date(2025, 8, 1) + timedelta(days=n * 230 // len(bills))
        quantity = rng.randint(40, 300)
        changes = {
            "id": f"INV-{100 + n}",
            "order": f"PO-{500 + n}",
            "reference": f"{bill.reference[0]}-{2000 + 7 * n}",
            "issued": str(issued),
            "due": str(issued + timedelta(days=30)),
            "quantity": quantity,
            "price": bill.cost,
            "amount": quantity * bill.cost,
            "bank": bill.vendor["bank_account"],
        }
        bill.old = SimpleNamespace(**vars(bill) | changes)
        earlier.append(bill.old)
    return earlier


def transaction(day, amount, counterparty, description, **more):
    fields = {"date": day, "amount": round(amount, 2), "description": description}
    return fields | {"account": "ACC-2", "counterparty": counterparty.upper(), **more}


def bank_history(rng, paid, debits):
    rows = [
        transaction(
            b.due, -b.amount, b.vendor["name"], f"Payment run, {b.reference}", matched_to=b.id
        )
        for b in paid
    ]
    for key, (payee, purpose, day, months) in DEBITS.items():
        rows += [
            transaction(f"{month}-{day}", -debits[key], payee, f"Direct debit, {purpose}")
            for month in months
        ]
    for n in range(12):
        day = date(2026, 5, 13) - timedelta(days=int(280 * rng.random() ** 2))
        customer = rng.choice(("Oakhill Homes", "Pike Marine", "Quarry Motors", "Rowan Retail"))
        rows.append(transaction(str(day), rng.randint(900, 9000), customer, f"Sale S-{7000 + n}"))
    return rows
