import csv
import io
import sys
from collections import Counter
from pathlib import Path


def read_rows(path):
    text = path.read_bytes().decode("utf-8", errors="ignore")
    for row in csv.DictReader(io.StringIO(text), restval=""):
        yield {name: value.strip() for name, value in row.items()}


def summarise(folder):
    totals = Counter()
    seen = set()
    for path in sorted(folder.glob("*.csv")):
        for row in read_rows(path):
            code = row["商品编码"]
            key = row["单号"]
            if key in seen:
                continue
            seen.add(key)
            quantity = int(row["数量"])
            totals[code] += -quantity if row["类型"] == "退货" else quantity
    return totals


if __name__ == "__main__":
    print("商品编码,净销量")
    for code, total in sorted(summarise(Path(sys.argv[1])).items()):
        print(f"{code},{total}")
