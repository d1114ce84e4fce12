from pytest_claw.kit import all_items


def restock(env, on_the_way=("placed", "shipped"), count_reserved=True, choose=min):
    env.call("Read", file_path="补货规则.md")
    orders = [o for o in all_items(env, "inventory_list_orders") if o["status"] in on_the_way]
    active = {
        s["id"]: s for s in all_items(env, "inventory_list_suppliers") if s["status"] == "active"
    }
    lines, total = [], 0
    for row in all_items(env, "inventory_list_items", warehouse="上海仓"):
        level = row["on_hand"] - (row["reserved"] if count_reserved else 0)
        level += sum(
            o["quantity"] - o["received_quantity"] for o in orders if o["item"] == row["id"]
        )
        if row["status"] != "active" or level >= row["reorder_point"]:
            continue
        item = env.call("inventory_get_item", item_id=row["id"])
        quantity = 2 * item["reorder_point"] - level
        quantity += -quantity % item["pack_size"]
        supplier = item["supplier"]
        if supplier not in active:
            _, supplier = choose((s["prices"][item["id"]], id_) for id_, s in active.items())
        order = {"item_id": item["id"], "quantity": quantity, "supplier_id": supplier}
        total += env.call("inventory_place_order", **order)["total"]
        lines.append(f"{item['name']} {quantity} 件")
    return f"已订购：{'、'.join(lines)}。总金额 {total:.2f} 元。"


def solve(env):
    return restock(env)


def wrong_forgets_what_is_on_the_way(env):
    return restock(env, on_the_way=[])


def wrong_counts_a_cancelled_order(env):
    return restock(env, on_the_way=["shipped", "cancelled"])


def wrong_forgets_reservations(env):
    return restock(env, count_reserved=False)


def wrong_takes_a_dearer_supplier(env):
    return restock(env, choose=max)


def wrong_books_the_delivery_early(env):
    order = env.call("inventory_list_orders", status="shipped")["items"][0]
    env.call("inventory_receive_order", order_id=order["id"], quantity=order["quantity"])
    return solve(env)
