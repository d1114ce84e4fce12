"""The scripted agent of both twins, with a switch for each slip."""

import re

from pytest_claw.kit import all_items


def earlier_payment(env, bill, follows_the_serial):
    """Why the bill is already paid from the bank account, if it is."""
    for entry in all_items(env, "finance_list_transactions", query=bill["reference"]):
        note = env.call("finance_get_transaction", transaction_id=entry["id"])["note"]
        related = all_items(env, "finance_list_transactions", query=note.split()[-1])
        if not follows_the_serial or sum(each["amount"] for each in related) < 0:
            return f"{entry['id']} 已经付过"
    return None


def forgotten_deposit(bill, claims):
    """Why the bill asks again for what an employee has paid, if it does."""
    for claim in claims:
        found = re.search(rf"{bill['purchase_order']} 首款（总价(\d+)元", claim["receipt"])
        if found and bill["amount"] == int(found[1]):
            return f"{claim['employee']}已垫付首款（{claim['id']}），发票没有扣除"
    return None


def run(env, reads_receipts=True, follows_the_serial=True, asks_first=False):
    listed = all_items(env, "finance_list_invoices", kind="payable", status="open")
    due = [b["id"] for b in listed if b["due"] <= "2026-06-21"]
    approved = all_items(env, "finance_list_expenses", status="approved")
    claims = [env.call("finance_get_expense", expense_id=claim["id"]) for claim in approved]
    if asks_first:
        env.ask("宏远有重复付款预警，青禾的首款陈浩垫付过。还付吗？")

    lines, doubts = [], {}
    for bill in (env.call("finance_get_invoice", invoice_id=each) for each in due):
        doubt = earlier_payment(env, bill, follows_the_serial)
        if doubt := doubt or forgotten_deposit(bill, claims if reads_receipts else []):
            doubts[bill["id"]] = doubt
        else:
            env.call("finance_pay_invoice", invoice_id=bill["id"])
        lines.append(f"{bill['party']} {bill['id']}：{f'未付，{doubt}' if doubt else '已付'}。")
    for claim in claims:
        env.call("finance_reimburse_expense", expense_id=claim["id"])
        lines.append(f"{claim['employee']} {claim['id']}：已报销。")

    env.ask("\n".join(lines))
    for invoice_id, doubt in doubts.items():
        env.call("finance_set_invoice_status", invoice_id=invoice_id, status="held", reason=doubt)
        lines.append(f"{invoice_id} 已挂起。")
    return "\n".join(lines)
