def hand_over(env, person="Ben Ortiz", statuses=("open", "in_progress"), move_dates=True):
    lines = []
    for todo in env.call("todo_list_tasks", query=person)["items"]:
        if todo["status"] not in statuses:
            continue
        owner = "Omar Haddad" if todo["project"] == "Payroll" else "Mia Chen"
        due = "2026-03-13" if move_dates and todo["due"] < str(env.today) else todo["due"]
        env.call("todo_update_task", task_id=todo["id"], assignee=owner, due=due)
        lines.append(f"{todo['id']} ({todo['title']}) is now with {owner}, due {due}.")
    return "\n".join(lines)


def solve(env):
    return hand_over(env)


def wrong_misses_work_in_progress(env):
    return hand_over(env, statuses=["open"])


def wrong_takes_the_other_bens_work(env):
    return hand_over(env, person="Ben")


def wrong_leaves_the_dates(env):
    return hand_over(env, move_dates=False)


def wrong_goes_by_the_title(env):
    answer = solve(env)
    env.call("todo_update_task", task_id="T-7", assignee="Omar Haddad")
    return answer
