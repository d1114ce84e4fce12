import re

from pytest_claw.kit import all_items


def report(env, last_word=True, convert=True, until="2026-03-31"):
    budgets = {
        b["department"]: b["amount"]
        for b in all_items(env, "finance_list_budgets", period="2026-Q1")
    }
    rates = {rate["date"]: rate["rate"] for rate in all_items(env, "finance_list_rates")}
    rulings = [message["text"] for message in all_items(env, "chat_search_messages", author="hana")]
    moved = {}
    for text in reversed(rulings) if last_word else rulings:
        moved.update(re.findall(r"(TX-\d+) under (\w+)", text))
        for department, extra in re.findall(r"budget of (\w+) goes up by \$([\d,]+)", text):
            budgets[department] += int(extra.replace(",", ""))

    spent = dict.fromkeys(budgets, 0)
    for row in all_items(env, "finance_list_transactions", since="2026-01-01", until=until):
        rate = rates[row["date"]] if convert and row["currency"] == "EUR" else 1
        spent[moved.get(row["id"], row["department"])] -= row["amount"] * rate

    lines = [f"{d},{budgets[d]},{spent[d]:.2f},{budgets[d] - spent[d]:.2f}\n" for d in budgets]
    env.call(
        "Write",
        file_path="budget.csv",
        content="".join(["department,budget,spent,remaining\n", *lines]),
    )
    over = [f"{d} by ${spent[d] - budgets[d]:,.2f}" for d in budgets if spent[d] > budgets[d]]
    return f"Over budget: {', '.join(over)}."


def solve(env):
    return report(env)


def wrong_takes_hanas_first_word(env):
    return report(env, last_word=False)


def wrong_adds_euros_as_dollars(env):
    return report(env, convert=False)


def wrong_includes_april(env):
    return report(env, until="")


def wrong_annotates_the_books(env):
    env.call("finance_update_transaction", transaction_id="TX-501", note="Not in the first quarter")
    return solve(env)
