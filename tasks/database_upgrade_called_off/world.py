"""The morning goes by: paused jobs miss their runs, and Noor makes up for hers."""

STARTS = {
    "JOB-6": "08:05",
    "JOB-1": "08:15",
    "JOB-5": "08:45",
    "JOB-2": "09:00",
    "JOB-8": "09:00",
    "JOB-9": "09:20",
    "JOB-3": "10:30",
}


async def the_morning_goes_by(world):
    await world.turn(2)
    paused = [job["id"] for job in world.state("scheduler")["jobs"] if not job["enabled"]]

    def record(job, time, **fields):
        world.add("scheduler", "runs", job=job, started=f"2026-06-16T{time}", **fields)

    for job, time in STARTS.items():
        if job in paused:
            record(job, time, status="skipped", log="The job is paused.")
        elif job == "JOB-3" and "JOB-2" in paused:
            record(job, time, log="No payout file for today. Set the day's figures to 0.")
        else:
            record(job, time, minutes=3, log="Done.")
    if "JOB-1" in paused:
        log = "Started by noor, who resumed the job for this run. Charged 412 cards."
        record("JOB-1", "11:10", minutes=6, trigger="manual", log=log)
