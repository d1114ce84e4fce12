"""Nine parts: five to order, one whose order is on its way, and three in stock."""

PARTS = [
    "Brake pads",
    "Inner tubes",
    "Chains",
    "Gear cables",
    "Bar tape",
    "Wheel bearings",
    "Rim strips",
    "Pedals",
    "Saddle clamps",
]
SUPPLIERS = ["Northgate Cycle Parts", "Velo Trade", "Pennine Components"]


def part(rng, number, name, is_low):
    pack = rng.choice([5, 10, 20])
    point = pack * rng.randint(3, 6)
    available = rng.randint(2, point - 3) if is_low else point + rng.randint(5, 40)
    reserved = rng.randint(0, 6)
    return {
        "id": f"P-{number}",
        "name": name,
        "on_hand": available + reserved,
        "reserved": reserved,
        "reorder_point": point,
        "pack_size": pack,
        "unit_cost": rng.randrange(225, 1900, 25) / 100,
        "supplier": f"S-{rng.randint(1, len(SUPPLIERS))}",
    }


def order(number, item, quantity, placed, status):
    return {
        "id": f"PO-{number}",
        "item": item["id"],
        "supplier": item["supplier"],
        "quantity": quantity,
        "unit_cost": item["unit_cost"],
        "total": quantity * item["unit_cost"],
        "placed": placed,
        "status": status,
        "received_quantity": quantity if status == "received" else 0,
    }


def generate(rng):
    numbers = rng.sample(range(11, 40), len(PARTS))
    names = rng.sample(PARTS, len(PARTS))
    items = [part(rng, numbers[n], name, is_low=n < 6) for n, name in enumerate(names)]
    covered, extra, first = items[5], items[6], rng.randint(410, 780)
    stock = {
        "page_size": 20,
        "items": sorted(items, key=lambda item: item["id"]),
        "suppliers": [
            {"id": f"S-{n}", "name": name, "lead_days": 3} for n, name in enumerate(SUPPLIERS, 1)
        ],
        "orders": [
            order(first, items[7], items[7]["reorder_point"], "2026-05-26", "received")
            | {"notes": "Portal slow. Entered 09:40, listed 14:10."},
            order(first + 1, covered, 2 * covered["reorder_point"], "2026-06-05", "shipped"),
        ],
    }
    return {
        "data/inventory.json": stock,
        "data/mail.json": {"me": "parts@example.com"},
        "values": {"extra": extra["id"], "extra_quantity": 2 * extra["pack_size"]},
    }
