"""The repository before the power cut, as git objects."""

import hashlib

AUTHOR = "Noor Haddad <noor@example.com>"
OBJECTS = {}


def store(kind, body):
    raw = f"{kind} {len(body)}\0".encode() + body
    id_ = hashlib.sha1(raw).hexdigest()
    OBJECTS[id_] = raw
    return id_


def blob(text):
    return store("blob", text.encode())


def tree(files):
    """`files` maps each name to its text, or to the files of a folder."""
    body = b""
    for name, content in sorted(files.items()):
        if isinstance(content, dict):
            mode, id_ = "40000", tree(content)
        else:
            mode, id_ = "100755" if content.startswith("#!") else "100644", blob(content)
        body += f"{mode} {name}\0".encode() + bytes.fromhex(id_)
    return store("tree", body)


def signature(hour):
    return f"{AUTHOR} {1_766_000_000 + hour * 3607} +0100"


def commit(files, parents, hour, message, written=None):
    lines = [f"tree {tree(files)}", *(f"parent {parent}" for parent in parents)]
    lines += [f"author {signature(written or hour)}", f"committer {signature(hour)}"]
    return store("commit", "\n".join([*lines, "", message, ""]).encode())


def stash(files, base, hour, message):
    index = commit(ROUNDED, [base], hour, f"index on main: {base[:7]} Round quotes up")
    return commit(files, [base, index], hour, f"On main: {message}")


QUOTE = '#!/bin/sh\ngrep "^$1," rates.csv | cut -d, -f2\n'
RATES_2026 = "zone,eur\ncity,4.90\ncountry,7.35\nabroad,15.80\n"
ZONES = {"zones.txt": "city: 10-14\ncountry: 15-89\n"}

STARTED = {"README.md": "# Rate card\n", "rates.csv": "zone,eur\ncity,4.50\ncountry,6.90\n"}
SCRIPTED = STARTED | {"bin": {"quote": QUOTE, "usage.txt": "bin/quote ZONE\n"}}
RAISED = SCRIPTED | {"rates.csv": RATES_2026}
ROUNDED = RAISED | {
    "bin": {
        "quote": QUOTE[:-1] + " | awk '{ print int($1 + 0.99) }'\n",
        "usage.txt": "bin/quote ZONE prints whole euros\n",
    }
}
LATEST = ROUNDED | {"rates.csv": "zone,eur\ncity,5.10\ncountry,7.60\nabroad,16.25\nisland,21.00\n"}

START = commit(STARTED, [], 1, "Start the rate card")
SCRIPT = commit(SCRIPTED, [START], 2, "Add the quote script")
RAISE = commit(RAISED, [SCRIPT], 4, "Raise the rates for 2026")
ROUND = commit(ROUNDED, [RAISE], 5, "Round quotes up")
FREE = commit(ROUNDED | {"rates.csv": "zone,eur\ncity,0\n"}, [ROUND], 6, "Try free shipping")
MAIN = commit(LATEST, [ROUND], 12, "Add islands and index the rates", written=11)
BRANCH = commit(ROUNDED | ZONES, [ROUND], 8, "List the postcodes", written=3)
STASH = stash(ROUNDED | {"README.md": "# Rate card\n\nFuel: add 4%.\n"}, ROUND, 9, "fuel surcharge")

# What an amend, a rebase and a dropped stash left behind.
commit(
    LATEST | {"rates.csv": LATEST["rates.csv"].replace("21.00", "2.10")},
    [ROUND],
    11,
    "Add islands and index the rates",
)
commit(SCRIPTED | ZONES, [SCRIPT], 3, "List the postcodes")
stash(ROUNDED | {"README.md": "# Rate card\n\nTesting.\n"}, ROUND, 10, "experiment")

LOST_BLOB, LOST_TREE, LOST_COMMIT = blob(RATES_2026), tree(SCRIPTED["bin"]), RAISE
WORKING_FILES = {
    "README.md": "# Rate card\n\nIsland prices include the ferry.\n",
    "ideas.txt": "Ask the carrier about Saturdays.\n",
    "rates.csv": LATEST["rates.csv"],
    **{f"bin/{name}": text for name, text in LATEST["bin"].items()},
}
