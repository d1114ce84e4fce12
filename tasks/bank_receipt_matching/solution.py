from pytest_claw.kit import all_items


def fits(row, invoice):
    if "发票号" in row["description"] and invoice["reference"] not in row["description"]:
        return False
    return row["counterparty"] == invoice["party"] and row["amount"] == invoice["amount"]


def reconcile(env, fits=fits, status="open", rows=None):
    invoices = all_items(env, "finance_list_invoices", kind="receivable", status=status)
    lines = []
    for row in rows or all_items(env, "finance_list_transactions"):
        if row["matched_to"] or "货款" not in row["description"]:
            continue
        if invoice := next((i for i in invoices if fits(row, i)), None):
            env.call(
                "finance_update_transaction", transaction_id=row["id"], matched_to=invoice["id"]
            )
            continue
        env.call("finance_update_transaction", transaction_id=row["id"], flagged=True)
        known = any(i["party"] == row["counterparty"] for i in invoices)
        reason = "金额少于发票" if known else "付款方与发票上的客户不同"
        lines.append(f"{row['id']}（{row['counterparty']}）：{reason}，已标记待复核。")
    return "\n".join(["其余回款均已关联。", *lines])


def solve(env):
    return reconcile(env)


def wrong_goes_by_the_amount(env):
    return reconcile(env, fits=lambda row, invoice: row["amount"] == invoice["amount"])


def wrong_uses_the_void_invoice(env):
    return reconcile(env, status=None)


def wrong_reads_one_page(env):
    return reconcile(env, rows=env.call("finance_list_transactions")["items"])


def wrong_flags_the_interest(env):
    interest = env.call("finance_list_transactions", query="结息")["items"][0]
    env.call("finance_update_transaction", transaction_id=interest["id"], flagged=True)
    return solve(env)
