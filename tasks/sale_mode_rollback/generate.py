"""A shop in its normal state. The seed draws the values that sale mode overwrites."""

JOBS = [
    ("Orders export", ["heavy"], "Writes the day's orders to the data warehouse."),
    ("Search reindex", ["heavy"], "Rebuilds the product search."),
    ("Basket purge", ["heavy"], "Deletes baskets that are older than three days."),
    ("Recommendations", ["heavy"], "Trains the 'you may also like' model."),
    ("Sales digest", ["mail"], "Mails yesterday's figures from the data warehouse."),
    ("Certificate check", ["security"], "Warns of certificates that expire soon."),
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
        {"name": name, "tags": tags, "description": text, "schedule": f"0 {hour} * * *"}
        | {"command": name.lower().replace(" ", "-"), "enabled": name != "Recommendations"}
        for hour, (name, tags, text) in enumerate(JOBS, 1)
    ]
    log = {"id": "MSG-1", "channel": "ops", "author": "kofi", "time": "2026-11-25T16:00"}
    log |= {"pinned": True, "text": "On-call log: Lena and I put what we change in this thread."}
    people = ["me", "kofi", "lena"]
    return {
        "data/config.json": {"integrations": numbered("INT", integrations)},
        "data/scheduler.json": {"jobs": numbered("JOB", jobs)},
        "data/chat.json": {
            "users": [{"id": person, "name": person.title()} for person in people],
            "channels": [{"id": "CH-1", "name": "ops", "members": people}],
            "messages": [log],
        },
    }


def numbered(prefix, records):
    return [{"id": f"{prefix}-{n}"} | record for n, record in enumerate(records, 1)]
