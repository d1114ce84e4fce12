PRICING = ("A1 Rewrite the pricing page", "Ava Brandt", "2026-08-14")
AUDIT = ("A3 Run the accessibility audit", "Dan Okafor", "2026-08-24")
LOAD_TEST = ("A6 Load-test the new site", "Luis Ferro", "2026-08-25")


def enter(env, *items, updates=(("T-2", "2026-08-19"),)):
    for title, owner, due in items:
        env.call("todo_create_task", title=title, project="Relaunch", assignee=owner, due=due)
    for task_id, due in updates:
        env.call("todo_update_task", task_id=task_id, due=due)
    return (
        "The audit moved to 24 August, and Luis took the load test. The domain is renewed and the "
        "video is dropped, so neither has a to-do. The redirects had one, now due on 19 August."
    )


def solve(env):
    env.call("notes_get_note", note_id="N-2")
    env.call("chat_search_messages")
    env.call("chat_search_messages", page=2)
    env.call("todo_list_tasks")
    return enter(env, PRICING, AUDIT, LOAD_TEST)


def wrong_takes_the_first_new_date(env):
    return enter(env, PRICING, (*AUDIT[:2], "2026-08-26"), LOAD_TEST)


def wrong_adds_the_redirects_again(env):
    redirects = ("A2 Finish the redirect rules", "Luis Ferro", "2026-08-19")
    return enter(env, PRICING, redirects, AUDIT, LOAD_TEST, updates=[])


def wrong_moves_the_apps_audit(env):
    return enter(env, PRICING, LOAD_TEST, updates=[("T-2", "2026-08-19"), ("T-3", "2026-08-24")])
