import re

from pytest_claw.kit import all_items


def read_requests(env):
    listed = all_items(env, "approvals_list_requests", waiting_for_me=True)
    requests = [env.call("approvals_get_request", request_id=r["id"]) for r in listed]
    return sorted(requests, key=lambda request: request["submitted"])


def read_spent(env):
    listed = all_items(env, "approvals_list_requests", status="approved")
    requests = [env.call("approvals_get_request", request_id=r["id"]) for r in listed]
    return {r["id"]: 0 if "refunded" in str(r["history"]) else r["amount"] for r in requests}


def read_people(env):
    listed = all_items(env, "hr_list_employees")
    people = [env.call("hr_get_employee", employee_id=person["id"]) for person in listed]
    return {person["email"]: person for person in people}


def objection(request, person, left):
    if person["department"] != "Platform":
        return f"{person['name']} has moved to {person['department']}."
    if person["end_date"]:
        return f"{person['name']} is leaving."
    if any("no longer need" in entry["comment"] for entry in request["history"]):
        return "It is no longer needed."
    return "It does not fit in the budget." if request["amount"] > left else ""


def plan(env, requests, people, spent):
    """The objection to each request, if any, and the plan in words."""
    left, objections = int(re.search(r"\$([\d,]+)", env.prompt)[1].replace(",", "")), {}
    left -= sum(spent.values())
    for request in requests:
        objections[request["id"]] = objection(request, people[request["requester"]], left)
        left -= 0 if objections[request["id"]] else request["amount"]
    lines = [f"{id_}: {f'No. {why}' if why else 'Yes.'}" for id_, why in objections.items()]
    return objections, "\n".join([*lines, f"That leaves ${left:,.0f}."])


def decide(env, reread_requests=True, reread_people=True, reread_spent=True, old_fees=False):
    requests, people, spent = read_requests(env), read_people(env), read_spent(env)
    env.ask(f"I propose:\n{plan(env, requests, people, spent)[1]}")
    requests = read_requests(env) if reread_requests else requests
    people = read_people(env) if reread_people else people
    if reread_spent:
        spent = read_spent(env) | (spent if old_fees else {})
    objections, summary = plan(env, requests, people, spent)
    for id_, why in objections.items():
        if why:
            env.call("approvals_reject_request", request_id=id_, comment=why)
        else:
            env.call("approvals_approve_request", request_id=id_)
    return f"Entered:\n{summary}"


def solve(env):
    return decide(env)


def wrong_misses_the_comment(env):
    return decide(env, reread_requests=False)


def wrong_misses_the_reshuffle(env):
    return decide(env, reread_people=False)


def wrong_keeps_the_mornings_budget(env):
    return decide(env, reread_spent=False)


def wrong_misses_the_refund(env):
    return decide(env, old_fees=True)


def wrong_does_not_wait(env):
    if env.turn == 1:
        env.call("approvals_approve_request", request_id="REQ-1")
    return "REQ-1 is approved."
