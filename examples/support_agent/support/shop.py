"""The shop's REST API, on the SQLite database that SHOP_DB names."""

import os
import sqlite3
from contextlib import closing

from flask import Flask, abort, request

app = Flask(__name__)


def query(sql: str, *values: object) -> list[dict]:
    with closing(sqlite3.connect(os.environ["SHOP_DB"])) as database, database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql, values)]


@app.get("/v1/orders/<int:order_id>")
def get_order(order_id: int):
    orders = query("SELECT * FROM orders WHERE id = ?", order_id) or abort(404, "No such order.")
    return orders[0] | {"refunds": query("SELECT * FROM refunds WHERE order_id = ?", order_id)}


@app.post("/v1/orders/<int:order_id>/refunds")
def refund(order_id: int):
    get_order(order_id)
    sql = "INSERT INTO refunds (order_id, cents) VALUES (?, ?) RETURNING *"
    return query(sql, order_id, request.json["cents"])[0], 201
