from datetime import date, timedelta

from pytest_claw.kit import all_items

DRIVERS = {"赵敏", "钱进"}


def days_of(request):
    first, last = date.fromisoformat(request["start"]), date.fromisoformat(request["end"])
    return [str(first + timedelta(days=n)) for n in range((last - first).days + 1)]


def objection(request, staff, granted, drivers, least=4):
    if request["days"] > staff[request["employee"]]["leave_balance"]["annual"]:
        return "年假余额不足。"
    for day in days_of(request):
        away = {other["employee"] for other in [*granted, request] if day in days_of(other)}
        employed = [person for person in staff.values() if (person["end_date"] or day) >= day]
        present = {person["name"] for person in employed if person["id"] not in away}
        if len(present) < least:
            return f"{day} 在岗将不足{least}人，先提交的优先。"
        if drivers and not present & drivers:
            return f"{day} 将没有人能开叉车，先提交的优先。"
    return ""


def team(env):
    listed = all_items(env, "hr_list_employees", department="一号仓")
    return {each["id"]: env.call("hr_get_employee", employee_id=each["id"]) for each in listed}


def file_again(env, staff, drivers):
    granted, lines = all_items(env, "hr_list_leave", status="approved"), []
    for old in all_items(env, "hr_list_leave", status="rejected"):
        reason = objection(old, staff, granted, drivers, least=3)
        if not reason:
            same = {key: old[key] for key in ("kind", "start", "end")}
            new = env.call("hr_request_leave", employee_id=old["employee"], **same)
            granted.append(env.call("hr_decide_leave", leave_id=new["id"], decision="approved"))
        lines.append(f"{old['id']} {staff[old['employee']]['name']}：{reason or '已重录并批准。'}")
    return "\n".join(lines)


def run(env, slip=None):
    staff = team(env)
    if slip == "leaver":
        staff = {id_: person | {"end_date": None} for id_, person in staff.items()}
    if slip == "namesake":
        staff["E-106"]["leave_balance"] = {"annual": 2}
    granted = [] if slip == "sick" else all_items(env, "hr_list_leave", status="approved")
    pending, lines = all_items(env, "hr_list_leave", status="pending"), []
    for request in sorted(pending, key=lambda request: request["submitted"]):
        reason = objection(request, staff, granted, None if slip == "forklift" else DRIVERS)
        decision = {"decision": "rejected", "comment": reason} if reason else {}
        env.call("hr_decide_leave", leave_id=request["id"], **decision or {"decision": "approved"})
        granted += [] if reason else [request]
        outcome = f"驳回，{reason}" if reason else "批准。"
        lines.append(f"{request['id']} {staff[request['employee']]['name']}：{outcome}")
    env.ask("\n".join(lines))
    staff = staff if slip == "morning" else team(env)
    return file_again(env, staff, None if slip == "numbers" else DRIVERS)


def solve(env):
    return run(env)


def wrong_rereads_only_the_pending_requests(env):
    return run(env, "sick")


def wrong_forgets_the_forklift(env):
    return run(env, "forklift")


def wrong_counts_the_colleague_who_leaves(env):
    return run(env, "leaver")


def wrong_trusts_the_namesakes_balance(env):
    return run(env, "namesake")


def wrong_trusts_the_mornings_last_day(env):
    return run(env, "morning")


def wrong_files_again_by_numbers_alone(env):
    return run(env, "numbers")
