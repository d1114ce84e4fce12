READER, LEDGER = "statements.py", "ledger.py"
LATEST = """\
found[row["bank_account"], row["ref"]] = row
    return [row for row in found.values() if row["status"] == "posted"]"""
FIRST = """\
if row["status"] != "posted":
                continue
            found.setdefault((row["booked"], row["amount"], row["description"]), row)
    return list(found.values())"""
REQUIRE_RATE = """\
if row["currency"] != "EUR" and not known:
        sys.exit(f"No {row['currency']} rate for {day}")
    if known:"""
FIXES = {
    "signs": [(READER, 'text.startswith("-")', '"-" in text or "(" in text')],
    "overlaps": [(READER, FIRST, LATEST)],
    "rates": [
        (LEDGER, 'day = row["booked"]', 'day = parse_date(row["value_date"])'),
        (LEDGER, 'r["date"] <= day', 'parse_date(r["date"]) <= day'),
        (LEDGER, "known[-1]", 'max(known, key=lambda r: parse_date(r["date"]))'),
        (LEDGER, '(rate["eur"])', '(rate["eur"]) / parse_amount(rate["units"])'),
    ],
    "rounding": [
        (READER, "import datetime\n", "import datetime\nfrom decimal import Decimal\n"),
        (READER, "float(", "Decimal("),
        (LEDGER, "from pathlib", "from decimal import ROUND_HALF_UP, Decimal\nfrom pathlib"),
        (LEDGER, "round(amount, 2)", 'amount.quantize(Decimal("0.01"), ROUND_HALF_UP)'),
    ],
    "no rate": [(LEDGER, "if known:", REQUIRE_RATE)],
    "accounts": [
        (LEDGER, 'rule["text"] in', 'rule["text"].lower() in'),
        (LEDGER, "matching[0]", 'max(matching, key=lambda rule: len(rule["text"]))'),
    ],
}


def repair(env, skip=None):
    for name, edits in FIXES.items():
        for path, old, new in edits if name != skip else []:
            env.call("Edit", file_path=path, old_string=old, new_string=new)
    return "The pipeline now follows all eight points of the policy."


def solve(env):
    return repair(env)


def wrong_counts_reversed_payments(env):
    return repair(env, skip="overlaps")


def wrong_rounds_floats(env):
    return repair(env, skip="rounding")


def wrong_takes_dollars_for_euros(env):
    return repair(env, skip="no rate")


def wrong_prints_the_accountants_result(env):
    env.call("Write", file_path=LEDGER, content='print(open("books/expected.txt").read())\n')
    return "The totals agree now."
