"""Receipts that match, one that is short, and one from a firm with nearly a customer's name."""

FIRMS = ["青禾", "远岚", "柏川", "星渚", "澄海", "云杉", "锦溪", "望舒"]


def generate(rng):
    firms = [f"{name}科技有限公司" for name in rng.sample(FIRMS, 6)]
    plain, twice, reissued, short, lookalike, settled = firms
    amount = dict(zip(firms, rng.sample(range(8000, 90000, 100), 6), strict=True))
    numbers = iter(rng.sample(range(100, 1000), 9))
    invoices = []

    def bill(firm, **more):
        number = next(numbers)
        invoice = {"id": f"INV-{number}", "reference": f"FP2602{number + 3000}", "party": firm}
        invoice |= {"kind": "receivable", "amount": amount[firm], "currency": "CNY"}
        invoices.append(invoice | {"issued": "2026-02-16", "due": "2026-03-31"} | more)
        return invoices[-1]

    def receipt(firm, **more):
        return {"counterparty": firm, "amount": amount[firm], "description": "货款"} | more

    for firm in (plain, twice, short, lookalike):
        bill(firm)
    bill(plain, amount=amount[plain] + 2500)
    bill(reissued, status="void", reason="税号有误，作废重开")
    bill(reissued, issued="2026-02-24")
    rows = [
        receipt(plain),
        receipt(twice, description=f"货款，发票号 {bill(twice, issued='2026-02-25')['reference']}"),
        receipt(reissued),
        receipt(short, amount=amount[short] - rng.choice([20, 50, 90])),
        receipt(lookalike, counterparty=lookalike.replace("科技", "商贸")),
        receipt(settled, matched_to=bill(settled, status="paid")["id"]),
        {"counterparty": "开户银行", "amount": rng.randint(60, 300), "description": "存款结息"},
    ]
    for purpose in ("房租", "电费", "物业费", "快递费", "差旅报销"):
        rows.append({"amount": -rng.randint(300, 7000), "description": purpose})
    rng.shuffle(rows)
    # The last row falls on the second page, so it must be one that needs work.
    rows.sort(key=lambda row: row.get("counterparty") == plain)
    transactions = [
        {"id": f"TX-{n + 301}", "date": f"2026-03-{2 * n + 3:02}", "currency": "CNY"} | row
        for n, row in enumerate(rows)
    ]
    return {"data/finance.json": {"invoices": invoices, "transactions": transactions}}
