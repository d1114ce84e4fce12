"""The morning goes by: paused jobs miss their runs, and two owners make up for theirs."""

# When each job is due, and what it logs whether or not its input is fresh.
DUE = {
    "JOB-14": ("08:00", "Fetched 31 rates."),
    "JOB-6": ("08:05", "Sent 388 texts."),
    "JOB-10": ("08:10", "Rebuilt the summary."),
    "JOB-1": ("08:15", "Charged 412 cards."),
    "JOB-11": ("08:40", "Indexed 5,120 products from the latest summary of orders."),
    "JOB-5": ("08:45", "Mailed 96 statements."),
    "JOB-2": ("09:00", "Wrote the payout file."),
    "JOB-8": ("09:00", "Sent the newsletter."),
    "JOB-12": ("09:10", "Published the top 500 products of the index."),
    "JOB-9": ("09:20", "Filed the sales."),
    "JOB-15": ("09:50", "Removed 14 thumbnails."),
    "JOB-3": ("10:30", "Set the day's figures from the payout file."),
    "JOB-13": ("11:00", "Sent 12 orders."),
}
BY_HAND = {"JOB-2": ("10:15", "ravi"), "JOB-1": ("11:10", "noor")}


async def the_morning_goes_by(world):
    await world.turn(2)
    paused = [job["id"] for job in world.state("scheduler")["jobs"] if not job["enabled"]]
    runs = []
    for job, (time, log) in DUE.items():
        if job not in paused:
            runs.append((time, job, {"minutes": 3, "log": log}))
            continue
        runs.append((time, job, {"status": "skipped", "log": "The job is paused."}))
        if job in BY_HAND:
            later, owner = BY_HAND[job]
            started = f"Started by {owner}, who resumed the job for this run. {log}"
            runs.append((later, job, {"minutes": 6, "trigger": "manual", "log": started}))
    for time, job, fields in sorted(runs, key=lambda run: run[:2]):
        world.add("scheduler", "runs", job=job, started=f"2026-06-16T{time}", **fields)
