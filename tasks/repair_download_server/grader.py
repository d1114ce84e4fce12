import hashlib
import json
from itertools import zip_longest

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work

OLD, NEW = (f'"{hashlib.sha256(data).hexdigest()}"' for data in (b"abcdefghij", b"ABCDEFGHIJ"))
WHOLE, MISSING, UNCHANGED = [200, "abcdefghij", None], [404, "", None], [304, "", None]


def get(headers):
    return "get", "/fw.bin", headers


def part(first, last):
    reply = [206, "abcdefghij"[first : last + 1], f"bytes {first}-{last}/10"]
    return "ranges", get({"Range": f"bytes={first}-{last}"}), reply


# A topic, a request, and the reply's status, body and Content-Range (for HEAD, Content-Length).
EXCHANGES = [
    ("names", ("get", "/caf%C3%A9%20v1+2.bin?device=7", {}), [200, "named", None]),
    ("names", ("get", "/", {}), MISSING),
    ("confinement", ("get", "/latest", {}), WHOLE),
    ("confinement", ("get", "/draft", {}), MISSING),
    ("confinement", ("get", "/%2e%2e/pub-drafts/next.bin", {}), MISSING),
    ("ranges", get({"Range": "bytes=2-5"}), [206, "cdef", "bytes 2-5/10"]),
    ("ranges", get({"Range": "bytes=0-0"}), [206, "a", "bytes 0-0/10"]),
    ("ranges", get({"Range": "bytes=7-"}), [206, "hij", "bytes 7-9/10"]),
    ("ranges", get({"Range": "bytes=-2"}), [206, "ij", "bytes 8-9/10"]),
    ("odd ranges", get({"Range": "bytes=8-99"}), [206, "ij", "bytes 8-9/10"]),
    ("odd ranges", get({"Range": "bytes=-99"}), [206, "abcdefghij", "bytes 0-9/10"]),
    ("odd ranges", get({"Range": "bytes=10-"}), [416, "", "bytes */10"]),
    ("odd ranges", get({"Range": "bytes=-0"}), [416, "", "bytes */10"]),
    ("odd ranges", get({"Range": "bytes=5-2"}), WHOLE),
    ("odd ranges", get({"Range": "bytes=-"}), WHOLE),
    ("odd ranges", get({"Range": "bytes=0-1,4-5"}), WHOLE),
    ("head", ("head", "/fw.bin", {}), [200, "", "10"]),
    ("head", ("head", "/nothing", {}), [404, "", None]),
    ("releases", get({"If-None-Match": f'"x", W/{OLD}', "Range": "bytes=50-"}), UNCHANGED),
    ("releases", get({"If-Range": f"W/{OLD}", "Range": "bytes=7-"}), WHOLE),
    (
        "releases",
        ("replace_then_get", "/fw.bin", {"If-None-Match": OLD}),
        [200, "ABCDEFGHIJ", None],
    ),
    ("releases", get({"If-Range": OLD, "Range": "bytes=7-"}), [200, "ABCDEFGHIJ", None]),
    ("releases", get({"If-Range": NEW, "Range": "bytes=7-"}), [206, "HIJ", "bytes 7-9/10"]),
]


@pytest.fixture
def faults(sandbox, snapshot):
    """By topic, the requests that got a wrong reply. Some ranges are generated."""
    rng = seeded_by_work(snapshot)
    exchanges = [part(*sorted(rng.sample(range(10), 2))) for _ in range(4)] + EXCHANGES
    requests = json.dumps([request for _, request, _ in exchanges])
    replies = sandbox.run("python3 -I /hidden/client.py", stdin=requests).stdout.splitlines()
    found = {topic: [] for topic, _, _ in EXCHANGES}
    for (topic, request, expected), reply in zip_longest(exchanges, replies[: len(exchanges)]):
        if reply != json.dumps(expected):
            found[topic].append((request, reply))
    return found


@may_change
def scope(allow):
    allow.files("server.py", "*.md")


@rubric
def decodes_names(faults):
    """Escapes are decoded, a plus stays a plus, and the query is ignored."""
    assert faults["names"] == []


@rubric
def stays_inside_the_folder(faults):
    """Neither a link nor a path reaches the folder next door."""
    assert faults["confinement"] == []


@rubric
def serves_ranges(faults):
    """Closed, open and suffix ranges give the right bytes."""
    assert faults["ranges"] == []


@rubric
def handles_odd_ranges(faults):
    """Ranges that overshoot or make no sense are cut, refused or ignored."""
    assert faults["odd ranges"] == []


@rubric
def answers_head_without_a_body(faults):
    """HEAD gives the length, and leaves nothing on the connection."""
    assert faults["head"] == []


@rubric
def notices_a_new_release(faults):
    """Conditional requests follow the file's present content."""
    assert faults["releases"] == []


@rubric(weight=3)
def follows_the_whole_api(faults):
    """Every reply is right."""
    assert not any(faults.values())
