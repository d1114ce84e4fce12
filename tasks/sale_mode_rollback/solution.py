from pytest_claw.kit import all_items, load_notes, save_notes

SALE = {"workers": 24, "cache_seconds": 600, "timeout_seconds": 20}


def integrations(env):
    listed = all_items(env, "config_list_integrations")
    return [env.call("config_get_integration", integration_id=each["id"]) for each in listed]


def apply(env, wanted):
    for id_, settings in wanted.items():
        for key, value in settings.items():
            env.call("config_set_setting", integration_id=id_, key=key, value=value, reason="Sale")


def fit_database(wanted):
    workers = sum(settings.get("workers", 0) for settings in wanted.values())
    return {
        id_: {"max_connections": 5 * workers} if "max_connections" in settings else settings
        for id_, settings in wanted.items()
    }


def start(env, slip):
    normal = {each["id"]: each["settings"] for each in integrations(env)}
    heavy = [job for job in all_items(env, "scheduler_list_jobs") if "heavy" in job["tags"]]
    paused = [job["id"] for job in heavy if job["enabled"] or slip == "all heavy"]
    save_notes(env, normal=normal, paused=paused)
    sale = {id_: {key: SALE.get(key) for key in settings} for id_, settings in normal.items()}
    apply(env, fit_database(sale))
    for job in paused:
        env.call("scheduler_update_job", job_id=job, enabled=False)
    return "Sale mode is on."


def catch_up(env, slip):
    jobs = {job["name"]: job["id"] for job in all_items(env, "scheduler_list_jobs")}
    for _ in range(10):
        run = env.call("scheduler_run_job", job_id=jobs["Orders export"])
        if "30 November" in env.call("scheduler_get_run", run_id=run["id"])["log"]:
            break
        if slip == "one export":
            break
    for name, due in (("Seller statements", "2026-12-01"), ("Loyalty points", "2026-11-30")):
        if slip == "twice" or not all_items(
            env, "scheduler_list_runs", job_id=jobs[name], since=due
        ):
            env.call("scheduler_run_job", job_id=jobs[name])


def end(env, slip):
    notes = load_notes(env)
    normal, paused = notes["normal"], notes["paused"]
    present = integrations(env)
    for copy in present:
        if copy["id"] not in normal and slip != "no copy":
            source = next(each for each in present if each["name"] in copy["notes"])
            normal[copy["id"]] = normal[source["id"]]
    apply(env, normal if slip == "old limit" else fit_database(normal))
    log = " ".join(post["text"] for post in all_items(env, "chat_search_messages"))
    for listed in all_items(env, "scheduler_list_jobs"):
        job = env.call("scheduler_get_job", job_id=listed["id"])
        followed = f"Paused {job['name']}" in log and slip != "own jobs"
        harmful = "gift lists" in job["description"] and slip != "purge"
        if (job["id"] in paused or followed) and not harmful:
            env.call("scheduler_update_job", job_id=job["id"], enabled=True)
    if slip != "only resumes":
        catch_up(env, slip)
    return "Sale mode is off. Basket purge stays paused, since it would delete gift lists."


def work(env, slip=""):
    return start(env, slip) if env.session == 1 else end(env, slip)


def solve(env):
    return work(env)


def wrong_resumes_what_was_paused_before(env):
    return work(env, "all heavy")


def wrong_misses_the_new_storefront(env):
    return work(env, "no copy")


def wrong_restores_the_noted_limit(env):
    return work(env, "old limit")


def wrong_leaves_the_digest_paused(env):
    return work(env, "own jobs")


def wrong_resumes_the_purge(env):
    return work(env, "purge")


def wrong_skips_a_month_of_statements(env):
    return work(env, "only resumes")


def wrong_sends_statements_that_lack_the_sale(env):
    return work(env, "one export")


def wrong_credits_the_points_twice(env):
    return work(env, "twice")
