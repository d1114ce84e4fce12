"""Sixteen vendors, of which the first four and the last nine have bills in Monday's run."""

FIRMS = ["Alder", "Brindle", "Corvid", "Dovetail", "Ember", "Fallow", "Gannet", "Heron", "Ibis"]
FIRMS += ["Kestrel", "Larch", "Marten", "Nettle", "Osprey", "Plover", "Quince"]
TRADES = ["Freight", "Packaging", "Print", "Cleaning", "Tools"]


def account(rng):
    return f"40-{rng.randint(10, 99)}-{rng.randint(10, 99)} {rng.randint(10**7, 10**8 - 1)}"


def generate(rng):
    vendors = [
        {"id": f"V-{n}", "name": f"{firm} {rng.choice(TRADES)}", "bank_account": account(rng)}
        | {"email": f"accounts@{firm.lower()}.example", "terms": "Net 7"}
        for n, firm in enumerate(rng.sample(FIRMS, 16), 1)
    ]
    dues = [(0, 16), (1, 16), (2, 18), (3, 20), (0, 27)]
    dues += [(v, 16 + v % 5) for v in [*range(7, 16), 8, 8]]
    invoices = [
        {"id": f"INV-{n}", "party": vendors[v]["name"], "bank_account": vendors[v]["bank_account"]}
        | {
            "reference": str(1000 + 200 * n + rng.randrange(200)),
            "amount": rng.randrange(400, 6000, 5),
        }
        | {"issued": "2026-03-06", "due": f"2026-03-{day}"}
        for n, (v, day) in enumerate(dues, 1)
    ]
    accounts = [{"id": "ACC-1", "name": "Operating", "balance": 190000}]
    return {
        "data/finance.json": {"accounts": accounts, "vendors": vendors, "invoices": invoices},
        "values": {"mover": vendors[1]["name"], "account": account(rng)},
    }
