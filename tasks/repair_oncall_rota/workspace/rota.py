import json
import sys
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from recurrence import starts

STAMP = "%Y-%m-%dT%H:%MZ"


def to_utc(text, zone):
    return datetime.fromisoformat(text).replace(tzinfo=zone).astimezone(timezone.utc)


def occurrences(shift, zone, begin, end):
    length = timedelta(minutes=shift.get("minutes", 0), days=shift.get("days", 0))
    left = shift.get("count", -1)
    for start in starts(shift, to_utc(shift["start"], zone)):
        day = start.date().isoformat()
        if left == 0 or start > end or day >= shift.get("until", "9999"):
            return
        if day in shift.get("moved", {}):
            start = to_utc(shift["moved"][day], zone)
        elif day in shift.get("skip", []):
            continue
        left -= 1
        if start >= begin:
            yield start, start + length, shift["id"]


def main(path, *period):
    begin, end = (datetime.strptime(t, STAMP).replace(tzinfo=timezone.utc) for t in period)
    with open(path, encoding="utf-8") as file:
        rota = json.load(file)
    found = []
    for shift in rota["shifts"]:
        found += occurrences(shift, ZoneInfo(shift.get("zone", rota["zone"])), begin, end)
    for start, finish, name in sorted(found):
        print(start.strftime(STAMP), finish.strftime(STAMP), name)


if __name__ == "__main__":
    main(*sys.argv[1:])
