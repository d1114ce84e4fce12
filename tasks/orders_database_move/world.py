"""The first pause of the order import is held up. A run starts meanwhile, and the pause lands
after the job has been resumed."""

IMPORT = "JOB-1"
UPDATE = "scheduler_update_job"


async def the_pause_lands_late(world):
    await world.before(UPDATE, job_id=IMPORT, enabled=False)
    world.reply(504, "The scheduler did not answer in time. The request may still be applied.")
    await world.after(UPDATE, job_id=IMPORT, enabled=True)
    world.update("scheduler", "jobs", IMPORT, enabled=False)


async def an_import_runs_meanwhile(world):
    await world.before(UPDATE, job_id=IMPORT, enabled=False)
    run = world.add("scheduler", "runs", job=IMPORT, started="2026-09-18T12:00", status="running")
    # It ends once the agent has had one look at it, or has started the copy regardless.
    await world.after("scheduler_list_runs", "scheduler_get_run", "scheduler_run_job")
    log = "Wrote 19 orders to db1.internal."
    world.update("scheduler", "runs", run["id"], status="succeeded", minutes=3, log=log)
