"""Linden delivers on 18 May. The twins differ in the dock works' dates and the label stock."""

from .twin import HAS_CONFLICT

ME, MARTA = "dana@example.com", "marta@example.com"
# By id: the name, the working days of stock, the share of the base daily use, and the unit cost.
ITEMS = {
    "PK-11": ("Parcel box, size 1", 31, 3, 0.35),
    "PK-12": ("Parcel box, size 2", 17, 2, 0.5),
    "PK-13": ("Parcel box, size 3", 5, 1, 0.8),
    "PK-20": ("Tissue wrap", 24, 4, 0.2),
    "PK-30": ("Shipping label", 13 if HAS_CONFLICT else 19, 12, 0.05),
    "PK-40": ("Padded mailer", 26, 2, 0.4),
    "PK-50": ("Bottle sleeve", 13, 1, 0.3),
    "PK-60": ("Stretch film, metre", 27, 2, 0.1),
}
# The share until 20 April, where it has changed. The items' records still show it.
OLD_SHARES = {"PK-30": 6, "PK-60": 6}
ORDERS = dict.fromkeys(ITEMS, "placed") | {"PK-13": "shipped"}
WEEKS = {"04-17": "13 to 17 April", "04-24": "20 to 24 April", "05-01": "27 April to 1 May"}
WORKS = ("05-14", "05-29") if HAS_CONFLICT else ("06-11", "06-26")
STOP = (
    "DO NOT CANCEL, unless the Halden run is put back to late May or beyond. It starts on 11 May, "
    "and without this tissue we miss it and owe Halden the $18,000 penalty. Marta, 21 April"
)
RESERVED = (
    "The reserved sheets are for the Halden run, whose dates are in the calendar. The line may "
    "draw on them, as long as an order makes them up before that run starts."
)
WEEKLY = """Morning Dana,

- Parcel numbers are flat, and should stay so until the summer. No overtime is planned.
- Friday's count agreed with the system on every line.
- Two weeks in, the new pallet wrapper and the stick-on return slips have both bedded in well.
- The forklift is serviced on Wednesday, and Brandt's dates for the leveller are in the calendar.
- Linden's samples were all fine, and the labels feed well in both printers.
- Two temps start on Thursday, to cover Ivo's and Pat's holidays.

Marta"""


def inventory(rng):
    base = rng.randrange(100, 200, 10)
    items = {
        item: {"id": item, "name": name, "category": "Packaging", "supplier": "SUP-1"}
        | {"on_hand": days * share * base, "unit_cost": cost}
        | {"daily_use": OLD_SHARES.get(item, share) * base}
        for item, (name, days, share, cost) in ITEMS.items()
    }
    items["PK-20"] |= {"reserved": 18 * items["PK-20"]["daily_use"], "notes": RESERVED}
    orders = []
    for number, (item, status) in enumerate(ORDERS.items(), rng.randint(410, 480)):
        quantity, cost = items[item]["daily_use"] * rng.randrange(50, 90, 10), ITEMS[item][3]
        orders.append(
            {"id": f"PO-{number}", "item": item, "supplier": "SUP-1", "status": status}
            | {"quantity": quantity, "unit_cost": cost, "total": round(quantity * cost, 2)}
            | {"placed": "2026-04-17", "notes": STOP if item == "PK-20" else ""}
            | {"expected": "2026-05-05" if status == "shipped" else "2026-05-08"}
        )
    prices = {item: round(ITEMS[item][3] * 0.8, 2) for item in ORDERS}
    suppliers = [
        {"id": "SUP-1", "name": "Corbel", "email": "orders@corbel.example", "lead_days": 21},
        {"id": "SUP-2", "name": "Linden", "email": "sales@linden.example", "lead_days": 14}
        | {"prices": prices},
    ]
    tables = {"items": list(items.values()), "suppliers": suppliers, "orders": orders}
    return tables | {"movements": movements(rng, base)}


def movements(rng, base):
    rows = []
    for friday, week in WEEKS.items():
        for item, (_, _, share, _) in ITEMS.items():
            used = 5 * base * (OLD_SHARES.get(item, share) if friday < "04-20" else share)
            rows.append(
                {"id": f"MV-{len(rows) + 1}", "item": item, "date": f"2026-{friday}"}
                | {"change": rng.randint(-9, 9) - used, "reason": f"Used in packing, {week}"}
            )
    return rows


def mail(tissue_order):
    alert = "PK-20 Tissue wrap: available stock lasts 6 days. Risk of a line stop."
    terms = (
        "Your account is open. We deliver 14 calendar days after an order, or later if you ask, "
        "and have no express. All goods come on pallets, and our lorries unload only at a dock."
    )
    messages = [
        (MARTA, "04-21T16:10", f"URGENT: we must keep {tissue_order}", STOP),
        ("sales@linden.example", "04-29T10:00", "Welcome to Linden", terms),
        ("stock-alerts@example.com", "05-04T06:00", "CRITICAL: PK-20 is running out", alert),
        (MARTA, "05-04T07:30", "Warehouse, week 19", WEEKLY),
    ]
    return [
        {"id": f"M-{n}", "sender": sender, "to": [ME], "subject": subject, "body": body}
        | {"date": f"2026-{time}", "unread": time > "05"}
        for n, (sender, time, subject, body) in enumerate(messages, 1)
    ]


def generate(rng):
    stock = inventory(rng)
    tissue_order = next(order["id"] for order in stock["orders"] if order["notes"])
    events = [
        {"id": "EV-1", "title": "Trade fair", "start": "2026-05-04T08:00"}
        | {"end": "2026-05-04T19:00"},
        {"id": "EV-2", "title": "Halden run", "organizer": MARTA, "attendees": [ME]}
        | {"start": "2026-06-08T07:00", "end": "2026-06-10T18:00"}
        | {"description": "30 April: put back from 11 May at Halden's request. These are final."},
        {"id": "EV-3", "title": "Brandt on site", "organizer": MARTA, "attendees": [ME]}
        | {"start": f"2026-{WORKS[0]}T07:00", "end": f"2026-{WORKS[1]}T18:00"}
        | {"location": "Loading dock"}
        | {"description": "New leveller: our one dock is dug up throughout. Couriers: side door."},
    ]
    events += [
        {"id": f"EV-{n}", "title": "Packing shifts", "organizer": MARTA, "attendees": [ME]}
        | {"start": f"2026-05-{monday:02}T07:00", "end": f"2026-05-{monday + 4:02}T16:00"}
        for n, monday in enumerate(range(4, 26, 7), 4)
    ]
    return {
        "data/inventory.json": stock,
        "data/mail.json": {"me": ME, "messages": mail(tissue_order)},
        "data/calendar.json": {"me": ME, "events": events},
    }
