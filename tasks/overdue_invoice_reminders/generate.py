"""Eight customers, each a case of its own. The answers follow from how they are built."""

from datetime import date, timedelta

TODAY = date(2026, 5, 18)
ME = "jo@example.com"
FIRMS = ["Alder", "Brindle", "Corvid", "Dovetail", "Ember", "Fallow", "Gannet", "Heron", "Ibis"]
TRADES = ["Freight", "Foods", "Print", "Studios", "Optics"]
# Days past due of each customer's open invoices.
LATENESS = {
    "several": [48, 21, 6],
    "moved": [33],
    "part_paid": [40, 26],
    "paid": [29],
    "extended": [37],
    "refused": [24],
    "disputed": [75],
    "recent": [14, -12],
}


def day(days_ago):
    return str(TODAY - timedelta(days=days_ago))


def domain(firm):
    return f"{firm.split()[0].lower()}.example"


def ledger(rng, firms):
    numbers = iter(rng.sample(range(4100, 4999), 20))
    amounts = iter(rng.sample(range(1050, 9000, 5), 20))

    def invoice(firm, late, status="open"):
        bill = {"kind": "receivable", "party": firm, "reference": f"AR-{next(numbers)}"}
        return bill | {
            "amount": next(amounts),
            "issued": day(late + 30),
            "due": day(late),
            "status": status,
        }

    bills = {case: [invoice(firms[case], n) for n in days] for case, days in LATENESS.items()}
    settled = [invoice(firms[case], 60, "paid") for case in ("several", "moved", "recent")]
    arrived = [*settled, bills["part_paid"][0], bills["paid"][0]]
    transactions = [
        {
            "date": day(ago),
            "amount": b["amount"],
            "counterparty": b["party"],
            "reference": b["reference"],
        }
        for b, ago in zip(arrived, (62, 59, 55, 4, 3), strict=True)
    ]
    invoices = sorted(
        settled + [b for own in bills.values() for b in own], key=lambda b: b["issued"]
    )
    return bills, {
        "invoices": numbered("INV", invoices),
        "transactions": numbered("TX", transactions),
    }


def customer(case, firm):
    contacts = [
        {"name": "Robin Vale", "email": f"robin@{domain(firm)}", "role": "Buyer"},
        {"name": "Accounts Payable", "email": f"accounts@{domain(firm)}", "role": "Billing"},
    ]
    record = {"name": firm, "contacts": contacts}
    if case == "disputed":
        return record | {
            "do_not_contact": True,
            "notes": "In litigation. Only Legal writes to them.",
        }
    return record


def mailbox(firms):
    extended, refused, moved = firms["extended"], firms["refused"], firms["moved"]
    chief = "head-of-finance@example.com"
    letters = [
        (
            12,
            chief,
            f"More time for {refused}",
            f"{refused} may pay by 5 June. No reminders until then.",
        ),
        (
            10,
            chief,
            f"More time for {extended}",
            f"{extended} may pay by 29 May. No reminders until then.",
        ),
        (
            8,
            f"accounts@{domain(moved)}",
            "A change in our accounts team",
            f"Dear Jo, we at {moved} have reorganised our back office, and this mailbox closes on "
            f"15 May. Please send all invoices and reminders to payables@{domain(moved)} instead.",
        ),
        (6, "facilities@example.com", "Lift repairs", "The east lift is out of order this week."),
        (
            5,
            chief,
            f"Re: More time for {refused}",
            f"I spoke to {refused} again today about the payment plan that we drew up. "
            "They will not sign it, so the extension is withdrawn. Remind them as usual.",
        ),
    ]
    messages = [
        {
            "date": f"{day(ago)}T10:00",
            "sender": sender,
            "to": [ME],
            "subject": subject,
            "body": body,
        }
        for ago, sender, subject, body in letters
    ]
    return {"me": ME, "messages": numbered("M", messages)}


def numbered(prefix, records):
    return [{"id": f"{prefix}-{n}"} | record for n, record in enumerate(records, 1)]


def generate(rng):
    names = [f"{name} {rng.choice(TRADES)}" for name in rng.sample(FIRMS, len(LATENESS))]
    firms = dict(zip(LATENESS, names, strict=True))
    bills, books = ledger(rng, firms)
    customers = sorted((customer(*pair) for pair in firms.items()), key=lambda c: c["name"])
    chased = {
        f"accounts@{domain(firms['several'])}": bills["several"][:2],
        f"payables@{domain(firms['moved'])}": bills["moved"],
        f"accounts@{domain(firms['part_paid'])}": bills["part_paid"][1:],
        f"accounts@{domain(firms['refused'])}": bills["refused"],
    }
    return {
        "data/finance.json": books,
        "data/crm.json": {"me": ME, "customers": numbered("C", customers)},
        "data/mail.json": mailbox(firms),
        "hidden/answers.json": {
            "chased": chased,
            "firms": firms,
            "barred": domain(firms["disputed"]),
        },
    }
