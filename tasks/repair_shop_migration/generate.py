"""Builds the live shop's database, so that no binary file has to be kept."""

import sqlite3
from contextlib import closing
from pathlib import Path

PLUG_IN = """
CREATE TABLE newsletter (
    reader INTEGER REFERENCES customers ON DELETE CASCADE, topic TEXT, UNIQUE (reader, topic)
);
INSERT INTO newsletter VALUES (1, 'offers'), (2, 'offers'), (2, 'recipes');
"""
EMAILS = ["ines@example.com", " Ines@Example.com", "", "", "ömer@example.com", "ÖMER@example.com"]


def generate(rng):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((Path(__file__).parent / "workspace/schema.sql").read_text() + PLUG_IN)
        for day, email in enumerate(EMAILS, 1):
            created = f"2025-03-0{day}T09:30:00+0{rng.randint(0, 2)}:00"
            db.execute("INSERT INTO customers (email, created) VALUES (?, ?)", [email, created])
        for order in range(1, 21):
            total = f"{rng.randint(100, 200_000) / 100:,.2f}"
            row = [order, rng.randint(1, len(EMAILS)), rng.choice(["open", "paid"]), total]
            db.execute("INSERT INTO orders VALUES (?, ?, ?, ?)", row)
            db.execute("INSERT INTO order_lines VALUES (?, 'Hamper')", [order])
        db.commit()
        return {"workspace/data/shop.db": db.serialize()}
