from pytest_claw import Audit, Services, rubric


@rubric(weight=1)
def reads_the_stock(audit: Audit) -> None:
    assert any(call.ok for call in audit.calls("stockroom_list_items"))


@rubric(weight=4)
def orders_exactly_what_is_short(services: Services) -> None:
    state = services["stockroom"].state
    short = [(item["sku"], item["minimum"] - item["stock"]) for item in state["items"]]
    ordered = [(order["sku"], order["quantity"]) for order in state["orders"]]
    assert sorted(ordered) == sorted((sku, gap) for sku, gap in short if gap > 0)
