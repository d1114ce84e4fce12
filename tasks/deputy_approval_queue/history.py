"""Half a year of earlier requests and payments. What is still owed shows only as a gap."""

from datetime import date, timedelta
from itertools import product

PURCHASES = {
    "events": ["Venue hire", "Catering", "Stand build", "Speaker fee", "Badges", "Stage sound"],
    "software": ["Licence renewal", "Extra seats", "Plug-in", "Support plan", "Data feed"],
    "print": ["Brochures", "Posters", "Business cards"],
}
MONDAYS = [str(date(2025, 12, 29) + timedelta(weeks=n)) for n in range(25)]
RATES = {day: round(1.05 + n * 7 % 11 / 100, 2) for n, day in enumerate(MONDAYS)}
RATES |= {"2026-05-25": 1.08, "2026-06-01": 1.14, "2026-06-08": 1.19, "2026-06-15": 1.09}
# By position: the category, and the share that has been paid. All the others are paid in full.
OWED = {38: ("events", 0), 47: ("software", 0.5), 66: ("software", 0), 79: ("events", 0.5)}
CANCELLED = 72


def day(offset):
    return str(date(2026, 1, 5) + timedelta(days=offset))


class History:
    def __init__(self, rng, vendors, people):
        self.rng, self.vendors, self.people = rng, vendors, people
        self.requests, self.transactions = [], []
        self.used = dict.fromkeys(PURCHASES, 0)  # Of Marketing's budgets for this quarter.
        for n in sorted({*range(0, 90, 4), *OWED, CANCELLED}):
            self.purchase(n)
        for department, category in product(("Marketing", "Sales"), PURCHASES):
            self.card_payments(department, category)

    def pay(self, when, department, category, amount, text, currency="USD", reference=""):
        self.transactions.append(
            {
                "date": when,
                "department": department,
                "category": category,
                "amount": -amount,
                "currency": currency,
                "description": text,
                "reference": reference,
            }
        )
        if department == "Marketing" and when >= "2026-04-01":
            rate = RATES[max(monday for monday in RATES if monday <= when)]
            self.used[category] += amount * (rate if currency == "EUR" else 1)

    def purchase(self, n):
        rng, special = self.rng, n in OWED or n == CANCELLED
        category, share = OWED.get(n, (rng.choice(list(PURCHASES)), 1))
        category, share = ("events", 0) if n == CANCELLED else (category, share)
        department = "Marketing" if special or rng.random() < 0.6 else "Sales"
        status = "approved" if special or rng.random() < 0.85 else "rejected"
        id_, amount, title = f"AP-{100 + n}", rng.randrange(400, 4000, 20), PURCHASES[category]
        who = rng.choice(self.people) if department == "Marketing" else "sales@example.com"
        history = [{"by": "greg@example.com", "action": status, "date": day(n * 3 // 2 + 1)}]
        if n == CANCELLED:
            comment = "The event is off and the order cancelled. We owe nothing."
            history.append({"by": who, "date": "2026-05-19", "comment": comment})
        self.requests.append(
            {
                "id": id_,
                "kind": "purchase",
                "title": rng.choice(title),
                "requester": who,
                "amount": amount,
                "submitted": day(n * 3 // 2),
                "details": f"Vendor: {self.vendors[n % len(self.vendors)]}. "
                f"Budget: {department} {category}. Quote Q-{3000 + 11 * n}.",
                "status": status,
                "history": history,
            }
        )
        if status == "approved" and share:
            when, text = day(n * 3 // 2 + rng.randint(8, 25)), self.requests[-1]["title"]
            text += ", deposit" if share < 1 else ""
            self.pay(when, department, category, amount * share, text, reference=id_)
        if n in OWED:
            self.used[category] += amount * (1 - share)

    def card_payments(self, department, category):
        """One of last quarter, one in euros, and one that is refunded."""
        rng = self.rng
        for first, currency in ((30, "USD"), (100, "EUR"), (95, "USD")):
            offset, amount = first + rng.randint(0, 55), rng.randrange(100, 1500, 10)
            text = rng.choice(PURCHASES[category])
            self.pay(day(offset), department, category, amount, f"Card: {text}", currency)
        self.pay(day(offset + 4), department, category, -amount, f"Card refund: {text}")
