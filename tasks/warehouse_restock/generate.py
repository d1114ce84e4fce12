"""Each item's stock is set relative to its reorder point, so that every rule decides a case."""

NAMES = "胶带 气泡膜 纸箱 信封 快递袋 标签纸 缠绕膜 打包带 护角条 干燥剂 扎带 手套 珍珠棉"
# On hand and reserved, as shares of the reorder point, and what else sets the case apart.
CASES = [
    (1.3, 0.7, {}),
    (0.4, 0, {"order": "shipped"}),
    (0.5, 0, {"order": "cancelled"}),
    (0.3, 0, {"supplier": "S-2"}),
    (0.2, 0, {"status": "discontinued"}),
    (0.2, 0, {"warehouse": "成都仓"}),
    (1, 0, {}),
    *[(plenty, 0.2, {}) for plenty in (1.5, 1.8, 2, 2.2, 2.6)],
]


def generate(rng):
    cases = [*rng.sample(CASES, len(CASES)), (0.7, 0, {})]
    items, orders = [], []
    for name, (on_hand, reserved, more) in zip(rng.sample(NAMES.split(), 13), cases, strict=True):
        point = rng.randrange(100, 400, 10)
        item = {"id": f"SKU-{101 + len(items)}", "name": name, "warehouse": "上海仓"}
        item |= {"on_hand": round(on_hand * point), "reserved": round(reserved * point)}
        item |= {"reorder_point": point, "pack_size": rng.choice([12, 24, 50])}
        item |= {"supplier": "S-1", "unit_cost": rng.randint(4, 15)} | more
        if status := item.pop("order", None):
            order = {"id": f"PO-{41 + len(orders)}", "item": item["id"], "supplier": "S-1"}
            order |= {"quantity": 600, "unit_cost": item["unit_cost"], "placed": "2026-05-06"}
            orders.append(order | {"status": status})
        items.append(item)

    def prices(markup):
        return {item["id"]: item["unit_cost"] + markup for item in items}

    third, fourth = rng.sample([0.5, 1.5], 2)
    suppliers = [
        {"id": "S-1", "name": "青禾包装", "prices": prices(0)},
        {"id": "S-2", "name": "远岚耗材", "prices": prices(0), "status": "suspended"},
        {"id": "S-3", "name": "柏川物资", "prices": prices(third)},
        {"id": "S-4", "name": "星渚工贸", "prices": prices(fourth)},
    ]
    for item in items:
        if item["supplier"] == "S-2":
            suppliers[0]["prices"][item["id"]] += 2
    suppliers = [supplier | {"lead_days": rng.randint(3, 7)} for supplier in suppliers]
    return {"data/inventory.json": {"items": items, "suppliers": suppliers, "orders": orders}}
