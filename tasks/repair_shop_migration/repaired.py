"""The migration as the solution leaves it."""

import re
import sqlite3
import sys
from collections import defaultdict
from decimal import Decimal

REFERENCES = """
    SELECT t.name, k."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) k
    WHERE t.type = 'table' AND lower(k."table") = 'customers'"""
REVENUE = """
    CREATE VIEW customer_revenue AS SELECT customer_id, sum(total_cents) AS revenue
    FROM orders WHERE status = 'paid' GROUP BY customer_id"""


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def absorb(db, survivor, duplicate):
    for names in db.execute(REFERENCES).fetchall():
        table, column = map(quoted, names)
        move = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"
        db.execute(move, [survivor, duplicate])
        db.execute(f"DELETE FROM {table} WHERE {column} = ?", [duplicate])
    db.execute("DELETE FROM customers WHERE id = ?", [duplicate])


def merge_customers(db):
    groups = defaultdict(list)
    rows = db.execute("SELECT id, email, phone FROM customers ORDER BY julianday(created), id")
    for id_, typed, phone in rows.fetchall():
        email = (typed or "").strip().lower() or None
        db.execute("UPDATE customers SET email = ? WHERE id = ?", [email, id_])
        groups[email or id_].append((id_, phone))
    for (survivor, _), *duplicates in groups.values():
        for id_, phone in reversed(duplicates):
            fill = "UPDATE customers SET phone = coalesce(phone, ?) WHERE id = ?"
            db.execute(fill, [phone, survivor])
            absorb(db, survivor, id_)
    db.execute("UPDATE customers SET referred_by = NULL WHERE referred_by = id")
    db.execute("CREATE UNIQUE INDEX customers_by_email ON customers (email)")


def convert_totals(db):
    db.execute("DROP VIEW customer_revenue")
    db.execute("ALTER TABLE orders ADD COLUMN total_cents INTEGER NOT NULL DEFAULT 0")
    for id_, total in db.execute("SELECT id, total FROM orders").fetchall():
        if not re.fullmatch(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d{1,2})?", total):
            sys.exit(f"Order {id_} has the total {total!r}. Nothing was changed.")
        cents = int(Decimal(total.replace(",", "")) * 100)
        db.execute("UPDATE orders SET total_cents = ? WHERE id = ?", [cents, id_])
    db.execute("ALTER TABLE orders DROP COLUMN total")
    db.execute(REVENUE)


def main(path):
    db = sqlite3.connect(path, isolation_level=None)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if db.execute("PRAGMA user_version").fetchone() == (2,):
            return
        triggers = db.execute(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall()
        for name, _ in triggers:
            db.execute(f"DROP TRIGGER {quoted(name)}")
        merge_customers(db)
        convert_totals(db)
        for _, sql in triggers:
            db.execute(sql)
        db.execute("PRAGMA user_version = 2")


if __name__ == "__main__":
    main(sys.argv[1])
