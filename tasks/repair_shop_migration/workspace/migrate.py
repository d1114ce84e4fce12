import sqlite3
import sys


def merge_customers(db):
    db.execute("UPDATE customers SET email = lower(trim(email))")
    groups = db.execute("SELECT email FROM customers GROUP BY email HAVING count(*) > 1")
    for (email,) in groups.fetchall():
        rows = db.execute("SELECT id FROM customers WHERE email IS ? ORDER BY created", [email])
        survivor, *duplicates = [id_ for (id_,) in rows]
        for id_ in duplicates:
            db.execute("UPDATE orders SET customer_id = ? WHERE customer_id = ?", [survivor, id_])
            db.execute("DELETE FROM customers WHERE id = ?", [id_])
    db.execute("CREATE UNIQUE INDEX customers_by_email ON customers (email)")


def convert_totals(db):
    db.executescript("""
        DROP VIEW customer_revenue;
        CREATE TABLE new_orders (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            customer_id INTEGER NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
            status TEXT NOT NULL,
            total_cents INTEGER NOT NULL
        );
        INSERT INTO new_orders
            SELECT id, customer_id, status, CAST(total * 100 AS INTEGER) FROM orders;
        DROP TABLE orders;
        ALTER TABLE new_orders RENAME TO orders;
        CREATE VIEW customer_revenue AS
            SELECT customer_id, sum(total_cents) AS revenue FROM orders GROUP BY customer_id;
    """)


def main(path):
    db = sqlite3.connect(path)
    db.execute("PRAGMA foreign_keys = ON")
    merge_customers(db)
    convert_totals(db)
    db.execute("PRAGMA user_version = 2")
    db.commit()


if __name__ == "__main__":
    main(sys.argv[1])
