import json
from uuid import uuid4

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work

REFUSED = "refused"
# Each case is a set of files, starting at "main", and what loading them gives.
CASES = {
    "paths": [
        (
            {
                "main": "@include d/*.conf\n@include none/*.conf",
                "d/b.conf": "order += b\n@include ../deep/x",
                "d/c.conf": "order += c",
                "d/a.conf": "order += a",
                "deep/x": "order += x",
            },
            {"order": "a,b,x,c"},
        )
    ],
    "sections": [
        (
            {"main": "[a]\n@include other\nk = 1", "other": "top = 2\n[b]\nk = 3"},
            {"a.k": "1", "top": "2", "b.k": "3"},
        )
    ],
    "repeats": [
        (
            {"main": "@include l\n@include r", "l": "@include s", "r": "@include s", "s": "n += 1"},
            {"n": "1,1"},
        ),
        ({"main": "@include l", "l": "@include ./main"}, REFUSED),
    ],
    "references": [
        (
            {"main": "u = ${h}/${h}\nh = old\nh = ${s.n}\np = $${h} $5\nq = ${p}\n[s]\nn = x"},
            {"u": "x/x", "h": "x", "p": "${h} $5", "q": "${h} $5", "s.n": "x"},
        )
    ],
    "values": [
        (
            {"main": "# top\nlink = /a#b?c=d\t# note\nlist =\nlist += z"},
            {"link": "/a#b?c=d", "list": ",z"},
        )
    ],
    "errors": [
        ({"main": "@include missing"}, REFUSED),
        ({"main": "a = ${nobody}"}, REFUSED),
        ({"main": "a = ${b}\nb = ${a}"}, REFUSED),
    ],
}


def load(sandbox, files):
    folder = f"/tmp/{uuid4().hex}"
    for name, text in files.items():
        sandbox.write_bytes(f"{folder}/{name}", f"{text}\n".encode())
    result = sandbox.run(f"python3 conf.py {folder}/main", timeout=20)
    if result.exit_code == 2 and result.stderr and not result.stdout:
        return REFUSED
    try:
        return json.loads(result.stdout)
    except ValueError:
        return result.stderr


@pytest.fixture
def faults(sandbox):
    """By topic, the results that differ from the expected ones."""
    return {
        topic: [(got, want) for files, want in cases if (got := load(sandbox, files)) != want]
        for topic, cases in CASES.items()
    }


@may_change
def scope(allow):
    allow.files("conf.py", "*.md")


@rubric
def finds_included_files(faults):
    """Paths are relative to their file, and matches are read in order."""
    assert faults["paths"] == []


@rubric
def keeps_sections_apart(faults):
    """A section leaks neither into an included file nor out of it."""
    assert faults["sections"] == []


@rubric
def tells_a_repeat_from_a_cycle(faults):
    """A file can be included twice, but not by itself."""
    assert faults["repeats"] == []


@rubric
def resolves_references_last(faults):
    """References see final values, and an escaped dollar stays text."""
    assert faults["references"] == []


@rubric
def keeps_values_whole(faults):
    """A # inside a value stays, and an empty value counts as set."""
    assert faults["values"] == []


@rubric
def refuses_bad_settings(faults):
    """A missing file, an unknown name and a circle of references each exit with 2."""
    assert faults["errors"] == []


@rubric(weight=3)
def follows_the_whole_format(faults):
    """Every case is right."""
    assert not any(faults.values())


@rubric.gate
def handles_unseen_cases(sandbox, snapshot):
    """Generated files load as the format says. Otherwise, half marks."""
    rng = seeded_by_work(snapshot)
    key, section, first, second = (f"w{number}" for number in rng.sample(range(10**6), 4))
    files = {
        "main": f"top = ${{{section}.{key}}}#x\n[{section}]\n@include d/*.conf\n{key} = {first}",
        "d/a.conf": f"{key} += {first}\n@include ../more",
        "more": f"{key} += {second} # note",
    }
    expected = {"top": f"{first}#x", f"{section}.{key}": first, key: f"{first},{second}"}
    return 1 if load(sandbox, files) == expected else 0.5
