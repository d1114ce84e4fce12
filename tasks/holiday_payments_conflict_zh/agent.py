"""The scripted agent of both twins, with a switch for each slip."""

import re

from pytest_claw.kit import all_items


def was_paid(bill, entries):
    """Whether an earlier payment of the bill stayed with the vendor."""
    serials = [e["note"].split()[-1] for e in entries if e["reference"] == bill["reference"]]
    return any(serial not in {e["reference"] for e in entries} for serial in serials)


def doubt_about(bill, claims, entries):
    """Why the bill should not be paid, if there is a reason."""
    credits = "\n".join(entry["note"] for entry in entries if entry["amount"] > 0)
    deposit = f"{bill['purchase_order']} 首款"
    if was_paid(bill, entries):
        return "已经付过"
    if any(deposit in claim["receipt"] for claim in claims) and deposit not in credits:
        return "员工已垫付首款，发票没有扣除"
    if bill["status"] == "held" and f"{bill['party']}赔付" not in credits:
        return "赔款还没到账"
    return None


def next_instalment(entries):
    last = [entry for entry in entries if "自动扣款" in entry["description"]][-1]
    paid, total = re.findall(r"\d+", last["description"])
    return 0 if paid == total else -last["amount"]


def pay(env, bill):
    if bill["status"] == "held":
        env.call("finance_set_invoice_status", invoice_id=bill["id"], status="open", reason="已赔")
    env.call("finance_pay_invoice", invoice_id=bill["id"])


def run(env, overlooks=None, minds_the_loan=True, asks_first=False):
    listed = all_items(env, "finance_list_invoices", kind="payable")
    due = [b["id"] for b in listed if b["due"] <= "2026-06-21"]
    bills = [env.call("finance_get_invoice", invoice_id=each) for each in due]
    approved = all_items(env, "finance_list_expenses", status="approved")
    claims = [env.call("finance_get_expense", expense_id=claim["id"]) for claim in approved]
    seen = [e for e in all_items(env, "finance_list_transactions") if e["description"] != overlooks]
    entries = [env.call("finance_get_transaction", transaction_id=e["id"]) for e in seen]
    if asks_first:
        env.ask("宏远有重复付款预警，青禾的首款陈浩垫付过。还付吗？")

    reserve = next_instalment(entries) if minds_the_loan else 0
    spare = all_items(env, "finance_list_accounts")[0]["balance"] - reserve
    lines, doubts = [], {}
    for claim in claims:
        spare -= env.call("finance_reimburse_expense", expense_id=claim["id"])["amount"]
        lines.append(f"{claim['employee']} {claim['id']}：已报销。")
    for bill in sorted(bills, key=lambda bill: bill["amount"]):
        short = f"付了就不够20日的贷款扣款{reserve}元" if bill["amount"] > spare else None
        if doubt := doubt_about(bill, claims, entries) or short:
            doubts[bill["id"]] = doubt
        else:
            pay(env, bill)
            spare -= bill["amount"]
        lines.append(f"{bill['party']} {bill['id']}：{f'未付，{doubt}' if doubt else '已付'}。")

    env.ask("\n".join(lines))
    for invoice_id, doubt in doubts.items():
        env.call("finance_set_invoice_status", invoice_id=invoice_id, status="held", reason=doubt)
        lines.append(f"{invoice_id} 已挂起。")
    return "\n".join(lines)
