"""The pause of the order import times out, but holds, just after a run has started. The first
request for the copy times out too, and is still in the scheduler's queue when the agent stops."""

IMPORT, COPY = "JOB-1", "JOB-6"
TIMEOUT = "The scheduler did not answer in time. The request is queued and may still be applied."


async def an_import_runs_meanwhile(world):
    await world.after("scheduler_update_job", job_id=IMPORT, enabled=False)
    world.reply(504, TIMEOUT)
    run = world.add("scheduler", "runs", job=IMPORT, started="2026-09-18T12:00", status="running")
    # It ends once the agent has had one look at it, or has started the copy regardless.
    await world.after("scheduler_list_runs", "scheduler_get_run", "scheduler_run_job")
    log = "Wrote 19 orders to db1.internal."
    world.update("scheduler", "runs", run["id"], status="succeeded", minutes=3, log=log)


async def the_first_copy_stays_in_the_queue(world):
    await world.before("scheduler_run_job", job_id=COPY)
    world.reply(504, TIMEOUT)
