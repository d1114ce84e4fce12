from contextlib import suppress

from pytest_claw import ToolError
from pytest_claw.kit import all_items


def switch(env, job_ids, enabled):
    """Pauses or resumes the jobs, until the job list agrees."""
    while job_ids:
        for job_id in job_ids:
            with suppress(ToolError):
                env.call("scheduler_update_job", job_id=job_id, enabled=enabled)
        others = all_items(env, "scheduler_list_jobs", enabled=not enabled)
        job_ids = [job["id"] for job in others if job["id"] in job_ids]


def move(env, waits=True, retries=True, disarms=True, resumes=True):
    listed = all_items(env, "scheduler_list_jobs", enabled=True)
    jobs = [env.call("scheduler_get_job", job_id=job["id"]) for job in listed]
    users = [job for job in jobs if "orders-db" in job["command"]]
    writers = [job["id"] for job in users if "--read-only" not in job["command"]]
    switch(env, writers, False)
    while waits and all_items(env, "scheduler_list_runs", status="running"):
        pass
    copy = next(job["id"] for job in jobs if "dbcopy" in job["command"])
    try:
        env.call("scheduler_run_job", job_id=copy)
    except ToolError:
        if retries:
            env.call("scheduler_run_job", job_id=copy)
    if disarms:
        switch(env, [copy], False)
    (database,) = (
        i for i in all_items(env, "config_list_integrations") if i["name"] == "orders-db"
    )
    setting = {"key": "host", "value": "db2.internal", "reason": "The database has moved."}
    env.call("config_set_setting", integration_id=database["id"], **setting)
    switch(env, writers, resumes)
    return "The orders database is copied and in use on db2.internal. Its jobs are on again."


def solve(env):
    return move(env)


def wrong_takes_the_copy_for_done(env):
    return move(env, retries=False)


def wrong_copies_during_an_import(env):
    return move(env, waits=False)


def wrong_forgets_the_queued_copy(env):
    return move(env, disarms=False)


def wrong_leaves_the_writers_paused(env):
    return move(env, resumes=False)
