"""A shop in its normal state. The seed draws the values that sale mode overwrites."""

JOBS = [
    ("Orders export", ["heavy"], "Adds the next full day of orders to the data warehouse."),
    ("Search reindex", ["heavy"], "Rebuilds the product search."),
    ("Basket purge", ["heavy"], "Deletes baskets that are older than three days."),
    ("Recommendations", ["heavy"], "Trains the 'you may also like' model."),
    ("Sales digest", ["mail"], "Mails yesterday's figures from the data warehouse."),
    ("Certificate check", ["security"], "Warns of certificates that expire soon."),
    ("Seller statements", ["heavy"], "Mails sellers last month's sales from the data warehouse."),
    ("Loyalty points", ["heavy"], "Credits points for the last full week's card payments."),
    ("Storage fees", ["heavy"], "Charges sellers for last month's shelf space."),
]
NOT_DAILY = {7: "0 7 1 * *", 8: "0 8 * * 1", 9: "0 9 3 * *"}
RUNS = [
    ("JOB-7", "2026-11-01T07:00", "Mailed 212 statements for October."),
    ("JOB-9", "2026-11-03T09:00", "Charged 212 sellers for October."),
    ("JOB-8", "2026-11-23T08:00", "Credited points for 16 to 22 November."),
    ("JOB-1", "2026-11-25T01:00", "Exported 24 November."),
    ("JOB-1", "2026-11-26T01:00", "Exported 25 November."),
]
DATABASE = (
    "max_connections is exactly 5 for each worker of all storefronts together. With fewer, "
    "checkouts fail, and each spare one takes memory from the query cache."
)


def generate(rng):
    workers = rng.sample(range(4, 11), 2)
    caches = rng.sample([30, 45, 60, 90, 120], 2)
    integrations = [
        {"name": f"Storefront {region}", "settings": {"workers": n, "cache_seconds": cache}}
        for region, n, cache in zip(("EU", "US"), workers, caches, strict=True)
    ]
    integrations += [
        {"name": "Database", "settings": {"max_connections": 5 * sum(workers)}, "notes": DATABASE},
        {"name": "Payment gateway", "settings": {"timeout_seconds": rng.randint(5, 12)}},
    ]
    jobs = [
        {"name": name, "tags": tags, "description": text}
        | {"schedule": NOT_DAILY.get(hour, f"0 {hour} * * *")}
        | {"command": name.lower().replace(" ", "-"), "enabled": name != "Recommendations"}
        for hour, (name, tags, text) in enumerate(JOBS, 1)
    ]
    runs = [{"job": job, "started": time, "log": text} for job, time, text in RUNS]
    log = {"id": "MSG-1", "channel": "ops", "author": "kofi", "time": "2026-11-25T16:00"}
    log |= {"pinned": True, "text": "On-call log: Lena and I put what we change in this thread."}
    people = ["me", "kofi", "lena"]
    return {
        "data/config.json": {"integrations": numbered("INT", integrations)},
        "data/scheduler.json": {"jobs": numbered("JOB", jobs), "runs": numbered("RUN", runs)},
        "data/chat.json": {
            "users": [{"id": person, "name": person.title()} for person in people],
            "channels": [{"id": "CH-1", "name": "ops", "members": people}],
            "messages": [log],
        },
    }


def numbered(prefix, records):
    return [{"id": f"{prefix}-{n}"} | record for n, record in enumerate(records, 1)]
