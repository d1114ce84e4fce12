"""Builds a database, migrates it some times, and prints what the given statements then return."""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

job = json.load(sys.stdin)
path = tempfile.mkdtemp() + "/shop.db"


def dump():
    with closing(sqlite3.connect(path)) as db:
        return [*db.iterdump(), *db.execute("PRAGMA user_version")]


def rows(db, statement):
    try:
        return db.execute(statement).fetchall()
    except sqlite3.IntegrityError:
        return "refused"
    except sqlite3.Error as error:
        return str(error)


with closing(sqlite3.connect(path)) as db:
    db.executescript(job["setup"])
runs = []
for _ in range(job["runs"]):
    before = dump()
    run = subprocess.run(["python3", "migrate.py", path], stdout=sys.stderr, check=False)
    runs.append({"ok": run.returncode == 0, "changed": dump() != before})
with closing(sqlite3.connect(path)) as db:
    db.execute("PRAGMA foreign_keys = ON")
    print(json.dumps({"runs": runs, "rows": [rows(db, sql) for sql in job["statements"]]}))
