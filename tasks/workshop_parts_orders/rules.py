def shortfall(item, orders):
    """How many units to order, in whole packs."""
    available = item["on_hand"] - item["reserved"]
    if available >= item["reorder_point"]:
        return 0
    coming = [o for o in orders if o["item"] == item["id"] and o["status"] in ("placed", "shipped")]
    missing = 2 * item["reorder_point"] - available - sum(o["quantity"] for o in coming)
    return max(0, -(-missing // item["pack_size"]) * item["pack_size"])


def standing(orders, day):
    """That day's orders that are not cancelled."""
    return [o for o in orders if o["placed"] == str(day) and o["status"] != "cancelled"]
