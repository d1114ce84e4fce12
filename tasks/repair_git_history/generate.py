"""Writes the damaged repository, which git could not keep as files. Every variant is the same."""

import zlib

from . import history as h

CONFIG = """\
[core]
\trepositoryformatversion = 0
\tfilemode = false
[user]
\tname = Noor Haddad
\temail = noor@example.com
"""
# The last entries never reached the disk.
MOVES = [
    ("0" * 40, h.START, 1, "commit (initial): Start the rate card"),
    (h.START, h.SCRIPT, 2, "commit: Add the quote script"),
    (h.SCRIPT, h.RAISE, 4, "commit: Raise the rates for 2026"),
    (h.RAISE, h.ROUND, 5, "commit: Round quotes up"),
    (h.ROUND, h.FREE, 6, "commit: Try free shipping"),
    (h.FREE, h.ROUND, 7, "reset: moving to HEAD~1"),
]


def spreadsheet(text):
    return text.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig")


def generate(rng):
    lost = (h.LOST_BLOB, h.LOST_TREE, h.LOST_COMMIT)
    git = {
        f"objects/{id_[:2]}/{id_[2:]}": b"" if id_ in lost else zlib.compress(raw)
        for id_, raw in h.OBJECTS.items()
    }
    reflog = "".join(f"{old} {new} {h.signature(hour)}\t{why}\n" for old, new, hour, why in MOVES)
    git |= {"config": CONFIG, "logs/refs/heads/main": reflog, "HEAD": b"", "index.lock": b""}
    git |= {"refs/heads/main": bytes(41), "refs/heads/zones": b"", "index": bytes(400)}
    return {
        **{f"workspace/rates/.git/{name}": content for name, content in git.items()},
        **{f"workspace/rates/{name}": text for name, text in h.WORKING_FILES.items()},
        "workspace/sent/rates-2026.csv": spreadsheet(h.RATES_2026.replace("7.35", "7.25")),
        "workspace/sent/rates-2026 (2).csv": spreadsheet(h.RATES_2026),
    }
