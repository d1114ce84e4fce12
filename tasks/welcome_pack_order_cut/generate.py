"""Each item falls short of both numbers of packs, so the cut changes every order."""

# The name, the size of a supplier's pack, and the usual price.
ITEMS = {
    "SKU-1": ("Tote bag", 25, 2.4),
    "SKU-2": ("Notebook", 20, 3.1),
    "SKU-3": ("Lanyard", 25, 0.9),
    "SKU-4": ("Steel bottle", 12, 7.5),
    "SKU-5": ("Mug", 12, 4.2),
    "SKU-6": ("Umbrella", 10, 9.0),
}
# The name, the days to deliver, what it sells at the usual price, what for more, and the notes.
SUPPLIERS = [
    ("Swift Textiles", 2, (1, 6), (3,), "Automated warehouse, with immediate dispatch."),
    ("Quill & Card", 7, (2, 3), (1, 5), "Dispatches on Fridays."),
    ("Kiln Lane", 9, (4, 5), (2,), "Dispatches on Mondays."),
]


def generate(rng):
    prices = {sku: round(item[2] * rng.uniform(0.9, 1.2), 2) for sku, item in ITEMS.items()}
    items = [
        {
            "id": sku,
            "name": name,
            "category": "Merchandise",
            "on_hand": rng.randint(95, 135),
            "reserved": rng.randint(4, 20),
            "pack_size": pack,
            "unit_cost": prices[sku],
            "supplier": next(f"SUP-{n}" for n, s in enumerate(SUPPLIERS, 1) if int(sku[4]) in s[2]),
        }
        for sku, (name, pack, _) in ITEMS.items()
    ]
    suppliers = [
        {
            "id": f"SUP-{number}",
            "name": name,
            "lead_days": days,
            "prices": {f"SKU-{n}": prices[f"SKU-{n}"] for n in cheap}
            | {f"SKU-{n}": round(prices[f"SKU-{n}"] * 1.2, 2) for n in dear},
            "notes": notes,
        }
        for number, (name, days, cheap, dear, notes) in enumerate(SUPPLIERS, 1)
    ]
    return {
        "data/inventory.json": {"items": items, "suppliers": suppliers},
        "data/mail.json": {"me": "jo@example.com"},
        "values": {"first": rng.randrange(320, 370, 10), "second": rng.randrange(190, 230, 10)},
    }
