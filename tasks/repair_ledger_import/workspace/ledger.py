import sys
from collections import defaultdict
from pathlib import Path

from statements import parse_amount, parse_date, read_csv, transactions


def in_euros(row, rates):
    amount = parse_amount(row["amount"])
    day = row["booked"]
    known = [r for r in rates if r["currency"] == row["currency"] and r["date"] <= day]
    if known:
        rate = known[-1]
        amount = amount * parse_amount(rate["eur"])
    return round(amount, 2)


def account_for(description, rules):
    matching = [rule for rule in rules if rule["text"] in description.lower()]
    return matching[0]["account"] if matching else "suspense"


def main(folder):
    rates = read_csv(folder / "rates.csv")
    rules = read_csv(folder / "rules.csv")
    totals = defaultdict(int)
    for row in transactions(folder / "statements"):
        month = parse_date(row["booked"]).strftime("%Y-%m")
        totals[month, account_for(row["description"], rules)] += in_euros(row, rates)
    print("month,account,eur")
    for (month, account), total in sorted(totals.items()):
        print(f"{month},{account},{total:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
