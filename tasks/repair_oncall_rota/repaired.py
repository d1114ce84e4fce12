"""rota.py as the solution leaves it."""

import json
import sys
from calendar import monthrange
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

STAMP = "%Y-%m-%dT%H:%MZ"
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def to_utc(local, zone):
    """In a gap and in a repeated hour alike, the later reading is the right one."""
    return max(local - local.replace(tzinfo=zone, fold=fold).utcoffset() for fold in (0, 1))


def falls_on(shift, first, day):
    every, interval = shift.get("every"), shift.get("interval", 1)
    if every == "day":
        return (day - first).days % interval == 0
    if every == "week":
        weeks = ((day - first).days + first.weekday()) // 7
        names = shift.get("weekdays", [WEEKDAYS[first.weekday()]])
        return weeks % interval == 0 and WEEKDAYS[day.weekday()] in names
    if every == "month":
        months = (day.year - first.year) * 12 + day.month - first.month
        due = min(first.day, monthrange(day.year, day.month)[1])
        return months % interval == 0 and day.day == due
    return day == first


def occurrences(shift, zone, end):
    first, moved = datetime.fromisoformat(shift["start"]), shift.get("moved", {})
    horizon = max([end.date() + timedelta(days=2), *map(date.fromisoformat, moved)])
    last = min(horizon, date.fromisoformat(shift.get("until", "9999-12-31")))
    days = (first + timedelta(days=n) for n in range((last - first.date()).days + 1))
    for planned in [day for day in days if falls_on(shift, first, day)][: shift.get("count")]:
        key = planned.date().isoformat()
        if key in shift.get("skip", []):
            continue
        local = datetime.fromisoformat(moved[key]) if key in moved else planned
        start = to_utc(local, zone)
        if "days" in shift:
            yield start, to_utc(local + timedelta(days=shift["days"]), zone)
        else:
            yield start, start + timedelta(minutes=shift["minutes"])


def main(path, *period):
    begin, end = (datetime.strptime(text, STAMP) for text in period)
    rota = json.loads(Path(path).read_bytes())
    found = [
        (start, shift["id"], finish)
        for shift in rota["shifts"]
        for start, finish in occurrences(shift, ZoneInfo(shift.get("zone", rota["zone"])), end)
        if start < end and finish > begin
    ]
    for start, name, finish in sorted(found):
        print(start.strftime(STAMP), finish.strftime(STAMP), name)


if __name__ == "__main__":
    main(*sys.argv[1:])
