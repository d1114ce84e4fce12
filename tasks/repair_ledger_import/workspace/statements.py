import csv
from datetime import datetime


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def parse_date(text):
    return datetime.strptime(text, "%d/%m/%Y").date()


def parse_amount(text):
    number = float(text.strip("()- ").replace(",", ""))
    return -number if text.startswith("-") else number


def transactions(folder):
    found = {}
    for path in sorted(folder.glob("*.csv")):
        for row in read_csv(path):
            if row["status"] != "posted":
                continue
            found.setdefault((row["booked"], row["amount"], row["description"]), row)
    return list(found.values())
