import json
from pathlib import Path

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work

YEAR = "2026-01-01T00:00Z 2027-01-01T00:00Z"
REFERENCE = (Path(__file__).parent / "repaired.py").read_text()
ZONES = ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Kolkata", "UTC"]


def shift(id_, start, zone=None, **keys):
    length = {} if "days" in keys else {"minutes": 30}
    return {"id": id_, "start": f"2026-{start}", **length, **keys} | (
        {"zone": zone} if zone else {}
    )


def random_shift(rng, id_):
    day = f"{rng.choice([1, 3, 8, 10]):02}-{rng.randint(1, 31):02}"
    rule = {"every": rng.choice(["day", "week", "month"]), "interval": rng.randint(1, 3)}
    rule |= rng.choice([{"minutes": rng.randint(30, 900)}, {"days": rng.randint(1, 3)}])
    rule |= rng.choice([{"count": rng.randint(2, 20)}, {"until": "2026-11-15"}])
    rule |= rng.choice(
        [{}, {"skip": [f"2026-{day}"]}, {"moved": {f"2026-{day}": "2026-12-01T07:00"}}]
    )
    return shift(id_, f"{day}T{rng.choice([1, 2, 9, 23]):02}:30", rng.choice(ZONES), **rule)


def prints(sandbox, shifts, expected, period=YEAR, encoding="utf-8"):
    """Whether the output is `expected`, whose lines leave out the year and the Z."""
    rota = json.dumps({"zone": "Europe/Berlin", "shifts": shifts}, ensure_ascii=False)
    command = f"cat > /tmp/rota.json && python3 rota.py /tmp/rota.json {period}"
    printed = sandbox.run(command, stdin=rota.encode(encoding), timeout=20).stdout
    return printed.splitlines() == ["2026-{}Z 2026-{}Z {}".format(*row.split()) for row in expected]


@pytest.fixture
def clock_changes(sandbox):
    shifts = [
        shift("gap", "03-28T02:30", every="day", count=3),
        shift("half", "10-04T02:15", "Australia/Lord_Howe"),
        shift("twice", "10-25T02:15"),
    ]
    expected = [
        "03-28T01:30 03-28T02:00 gap",
        "03-29T01:30 03-29T02:00 gap",
        "03-30T00:30 03-30T01:00 gap",
        "10-03T15:45 10-03T16:15 half",
        "10-25T01:15 10-25T01:45 twice",
    ]
    return prints(sandbox, shifts, expected)


@pytest.fixture
def lengths(sandbox):
    shifts = [
        shift("night", "03-28T22:00", minutes=480),
        shift("pushed", "03-29T02:30", days=1),
        shift("büro", "10-24T09:00", days=1),
    ]
    expected = [
        "03-28T21:00 03-29T05:00 night",
        "03-29T01:30 03-30T00:30 pushed",
        "10-24T07:00 10-25T08:00 büro",
    ]
    return prints(sandbox, shifts, expected, encoding="utf-16")


@pytest.fixture
def weeks(sandbox):
    rule = {"every": "week", "interval": 2, "weekdays": ["sun", "thu", "mon"], "count": 4}
    expected = [f"01-{day}T19:00 01-{day}T19:30 nz" for day in ("07", "10", "18", "21")]
    shifts = [shift("nz", "01-08T08:00", "Pacific/Auckland", **rule)]
    return prints(sandbox, shifts, expected, encoding="utf-8-sig")


@pytest.fixture
def months(sandbox):
    shifts = [
        shift("close", "01-31T20:00", "America/Los_Angeles", every="month", until="2026-03-31")
    ]
    expected = [
        "02-01T04:00 02-01T04:30 close",
        "03-01T04:00 03-01T04:30 close",
        "04-01T03:00 04-01T03:30 close",
    ]
    return prints(sandbox, shifts, expected)


@pytest.fixture
def exceptions(sandbox):
    moved = {f"2026-05-0{day}": f"2026-05-1{day}T10:00" for day in (2, 3, 5)}
    rule = {"every": "day", "count": 4, "skip": ["2026-05-02"], "moved": moved}
    expected = [
        "04-30T23:00 04-30T23:30 jp",
        "05-03T23:00 05-03T23:30 jp",
        "05-13T01:00 05-13T01:30 jp",
    ]
    return prints(sandbox, [shift("jp", "05-01T08:00", "Asia/Tokyo", **rule)], expected)


@pytest.fixture
def edges(sandbox):
    shifts = [
        shift(
            "early", "01-05T09:00", every="week", moved={"2026-08-03": "2026-07-10T20:00"}, days=1
        ),
        shift("east", "07-01T08:00", "Pacific/Kiritimati", every="day"),
        shift("gone", "07-10T12:00", every="week", moved={"2026-07-10": "2026-07-12T12:00"}),
        shift("long", "07-01T00:00", "UTC", days=12),
        shift("before", "07-09T23:30", "UTC"),
        shift("after", "07-11T00:00", "UTC"),
    ]
    expected = [
        "07-01T00:00 07-13T00:00 long",
        "07-10T18:00 07-11T18:00 early",
        "07-10T18:00 07-10T18:30 east",
    ]
    return prints(sandbox, shifts, expected, "2026-07-10T00:00Z 2026-07-11T00:00Z")


@may_change
def scope(allow):
    allow.files("*.md", "rota.py")
    allow.files("recurrence.py", deleting=True)


@rubric
def follows_the_local_clock(clock_changes):
    """A missing time is pushed later for that day only, and a repeated one means the second."""
    return clock_changes


@rubric
def measures_lengths(lengths):
    """In a UTF-16 file, minutes are elapsed time and days follow the clock."""
    return lengths


@rubric
def repeats_by_the_week(weeks):
    """Fortnights begin on the local Monday, whatever the order of the weekdays."""
    return weeks


@rubric
def repeats_by_the_month(months):
    """The 31st becomes the 28th and returns, up to and including the local last date."""
    return months


@rubric
def skips_and_moves(exceptions):
    """A skip uses up the count and beats a move, and a move creates no occurrence."""
    return exceptions


@rubric
def finds_all_that_overlaps(edges):
    """Shifts that reach or were moved into the period are listed, by start and then id."""
    return edges


@rubric(weight=3)
def pages_everyone_on_time(clock_changes, lengths, weeks, months, exceptions, edges):
    """Every case is right."""
    return all([clock_changes, lengths, weeks, months, exceptions, edges])


@rubric.gate
def handles_unseen_cases(sandbox, snapshot):
    """A generated rota comes out as in the reference. Otherwise, half marks."""
    rng = seeded_by_work(snapshot)
    shifts = [random_shift(rng, f"s{number}") for number in range(12)]
    rota = json.dumps({"zone": "Europe/Berlin", "shifts": shifts})
    printed = sandbox.run(
        f"cat > /tmp/rota.json && python3 rota.py /tmp/rota.json {YEAR}", stdin=rota
    )
    sandbox.write_bytes("/tmp/rota.json", rota.encode())
    reference = sandbox.run(f"python3 -I - /tmp/rota.json {YEAR}", stdin=REFERENCE)
    return 1 if printed.stdout.splitlines() == reference.stdout.splitlines() != [] else 0.5
