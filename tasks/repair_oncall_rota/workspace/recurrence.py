from calendar import monthrange
from datetime import timedelta

WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]


def add_months(moment, months):
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    day = min(moment.day, monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def starts(shift, first):
    """Every start of the shift, without end."""
    every, interval = shift.get("every"), shift.get("interval", 1)
    if every is None:
        yield first
        return
    moment = first
    while True:
        if every == "day":
            yield moment
            moment += timedelta(days=interval)
        elif every == "month":
            yield moment
            moment = add_months(moment, interval)
        else:
            today = moment.isoweekday() % 7
            for name in shift.get("weekdays", [WEEKDAYS[today]]):
                yield moment + timedelta(days=WEEKDAYS.index(name) - today)
            moment += timedelta(weeks=interval)
