"""库存流水、另一个仓库和以往的订单。真实的日用量和已占用的额度都要从这里算出来。"""

from .background import FILLER

RECENT = [day for day in FILLER.workdays if day >= "2026-08-18"]


def movements(rng, parts):
    rows = []
    for p in parts:
        returned = rng.randint(20, 45)
        total = 28 * p.use + returned
        cuts = [0, *(total * n // 3 + rng.randint(-12, 12) for n in (1, 2)), total]
        rows += [
            (day, p.id, cuts[n] - cuts[n + 1], "生产领用")
            for n, day in enumerate(rng.sample(RECENT, 3))
        ]
        rows += [
            (rng.choice(RECENT[5:]), p.id, returned, "生产退料"),
            (
                rng.choice(RECENT),
                p.id,
                -rng.randint(30, 90),
                rng.choice(("调往华南仓", "库内过期报废")),
            ),
            (rng.choice(RECENT), p.id, rng.randint(30, 90), "华南仓调入"),
            (rng.choice(FILLER.workdays[:5]), p.id, -rng.randint(40, 90), "生产领用"),
        ]
    return [
        {"id": f"MV-{n}", "date": day, "item": item, "change": change, "reason": reason}
        for n, (day, item, change, reason) in enumerate(sorted(rows), 1)
    ]


def southern_items(rng, parts):
    return [
        {
            "id": f"WL-{200 + n}",
            "name": p.name,
            "warehouse": "华南仓",
            "on_hand": rng.randint(50, 600),
            "reorder_point": 150,
            "daily_use": rng.randint(5, 15),
            "unit_cost": p.cost,
        }
        for n, p in enumerate(parts)
    ]


def southern_orders(rng, items):
    orders = []
    for n, day in enumerate(FILLER.workdays[::2]):
        item, quantity = rng.choice(items), rng.randrange(10, 60, 5)
        status = "cancelled" if n % 5 == 1 else "received"
        orders.append(
            {
                "id": f"PO-{440 + n}",
                "item": item["id"],
                "supplier": ("S-1", "S-2", "S-3", "S-2")[n % 4],
                "quantity": quantity,
                "received_quantity": quantity * (status == "received"),
                "unit_cost": item["unit_cost"],
                "total": quantity * item["unit_cost"],
                "placed": day,
                "status": status,
            }
        )
    return orders


def other_deals(rng, parts):
    """都不产生需求：没有赢单、已经交货，或者不从华东仓发货。"""
    kinds = [
        ("won", "华东仓发货，已于 8 月 {n} 日交清。"),
        ("won", "华南仓发货，10 月 {n} 日交货。尚未预留。"),
        ("won", "华东仓发货，11 月 {n} 日交货。尚未预留。"),
        ("lost", "华东仓发货，客户要求 10 月 {n} 日交货。"),
        ("proposal", "华东仓发货，客户希望 10 月 {n} 日交货。"),
    ]
    return [
        (
            f"{rng.choice(parts).name} {rng.randint(40, 200)} 件",
            stage,
            text.format(n=rng.randint(8, 14)),
        )
        for stage, text in kinds * 2
    ]
