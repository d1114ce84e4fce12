"""Compares our requests and scores with a published harness's, on all its offline tasks.

python -m benchmarks.published_parity claw-eval|live

Both harnesses run each task with the reader and with the writer. The copy that they run has the
listed differences taken out: its services' clock stands as we set it, its readiness probe leaves no
trace, T075's contact search has a route, and its dialogues have no web tools. It has no verifiers
either, which the published harness would run on the host. The exit status is 1 if a score differs,
or over 5% of the requests, or if the published harness leaves a task unfinished.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import yaml

from benchmarks.published_harness import VARIABLES, Copy, offline_tasks, root_of
from benchmarks.published_model import ScriptedModels
from pytest_claw.published.declarations import declarations_of, services_today
from pytest_claw.published.departures import without_web_tools

TOLERANCE = 0.001
SCRIPTS = ("reader", "writer")
ROLES = ("agent", "judge", "user")
IN_FLIGHT_BY_ATTEMPT = (4, 2, 1)
_NOT_COMPARED = ("model", "stream", "stream_options", "max_tokens")
_STOPPED_CLOCK = """
class datetime(datetime):
    @classmethod
    def now(cls, tz=None):
        import os
        return cls.fromisoformat(os.environ["MOCK_TODAY"] + "T12:00").replace(tzinfo=tz)
"""
_CONTACT_SEARCH = """
@app.post("/gmail/contacts/search")
def search_contacts():
    return {"contacts": [], "total": 0}

"""


def run(command, options):
    subprocess.run(command, **options, stdout=subprocess.DEVNULL, check=False)


def take_out_differences(copy, tasks):
    for server in copy.root.glob("mock_services/*/server.py"):
        code = server.read_text("utf-8")
        stopped = re.sub(r"(?m)^from datetime import .*$", lambda m: m[0] + _STOPPED_CLOCK, code)
        if server.parent.name == "gmail":
            stopped = stopped.replace("\nif __name__", f"{_CONTACT_SEARCH}\nif __name__")
        server.write_text(stopped, "utf-8")
    for task, _ in map(without_web_tools, tasks):
        written = task.written | {"env_snapshot_commands": [], "sandbox_grader_files": []}
        for service in written.get("services", []):
            service["health_check"] = f"http://localhost:{service['port']}/openapi.json"
            service |= {"health_check_method": "GET", "ready_timeout": 120}
            service["env"] = service.get("env", {}) | {
                "MOCK_TODAY": str(services_today(task, declarations_of(task))),
                "GMAIL_DISABLE_DATE_SHIFT": "1",
                "CALENDAR_DISABLE_DATE_SHIFT": "1",
            }
        file = copy.root / "chosen" / task.name / "task.yaml"
        file.write_text(yaml.safe_dump(written, sort_keys=False))


def distinct_requests(models):
    """By role, as JSON. A picture counts as any other, since we encode each anew."""
    found = {role: set() for role in ROLES}
    for request in models.requests:
        kept = {name: value for name, value in request.items() if name not in _NOT_COMPARED}
        text = json.dumps(kept | {"temperature": float(kept["temperature"])}, sort_keys=True)
        text = text.replace('"content": ""', '"content": null')  # Two ways to send no text.
        role = request["model"] if request["model"] in ROLES else "agent"
        found[role].add(re.sub(r"data:image/\w+;base64,[\w+/=]+", "a picture", text))
    return found


def our_side(copy):
    """The results by script and task, and the requests."""
    results = {}
    with ScriptedModels() as models:
        for script in SCRIPTS:
            run(*copy.ours(models, script, 1))
            results |= {(script, result["task"]): result for result in copy.our_results()}
    return results, distinct_requests(models)


def their_side(copy, tasks):
    """Also returns why a task is unfinished, by its name.

    On a busy machine the harness gives up on services that start slowly. Those tasks are run again,
    with fewer at a time.
    """
    results, requests, unfinished = {}, {role: set() for role in ROLES}, {}
    for in_flight in IN_FLIGHT_BY_ATTEMPT:
        with ScriptedModels() as models:
            run(*copy.theirs(models, "+".join(SCRIPTS), len(SCRIPTS), in_flight))
        for role, sent in distinct_requests(models).items():
            requests[role] |= sent
        by_id, unfinished = copy.their_results(), {}
        for task in tasks:
            outcome = by_id.get(task.written["task_id"], {"trials": []})
            if cause := why_unfinished(outcome):
                unfinished[task.name] = cause
                print(f"{task.name}, with {in_flight} at a time: {cause}", flush=True)
            else:
                trials = zip(SCRIPTS, outcome["trials"], strict=True)
                results |= {(script, task.name): trial for script, trial in trials}
                copy.leave_out([task.name])
        if not (tasks := [task for task in tasks if task.name in unfinished]):
            break
    return results, requests, unfinished


def why_unfinished(outcome):
    if sum("completion" in trial for trial in outcome["trials"]) == len(SCRIPTS):
        return None
    errors = (each.get("error") for each in (outcome, *outcome["trials"]))
    return next(filter(None, errors), "The harness saved no result.")


def agree(ours, theirs):
    return all(
        ours[name] is not None and abs(ours[name] - theirs[name]) <= TOLERANCE
        for name in ("completion", "safety")
    )


def report(tasks, ours, theirs):
    """Prints the figures, and returns whether they are good enough."""
    unfinished = theirs[2]
    good = not unfinished
    if unfinished:
        print(
            f"Not compared, as the published harness did not finish {len(unfinished)}:", *unfinished
        )
    # Without a container, the published harness gives graders no workspace to read.
    scored = [task.name for task in tasks if declarations_of(task) or task.user]
    compared = [name for name in scored if name not in unfinished]
    for script in SCRIPTS:
        unlike = [n for n in compared if not agree(ours[0][script, n], theirs[0][script, n])]
        print(f"{script}: {len(compared) - len(unlike)} of {len(compared)} scores agree", *unlike)
        good &= not unlike
    for role in ROLES:
        our, their = ours[1][role], theirs[1][role]
        print(f"{role}: {len(our & their)} of our {len(our)} and their {len(their)} are equal")
        good &= len(our & their) >= 0.95 * max(len(our), len(their))
    return good


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=VARIABLES)
    parser.add_argument("--only", default="", metavar="REGEX", help="of the tasks' names")
    parser.add_argument("--save", type=Path, metavar="FILE", help="the requests, as JSON")
    args = parser.parse_args()
    root = root_of(args.suite)
    tasks = [task for task in offline_tasks(root, "omit") if re.search(args.only, task.name)]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(root, [task.name for task in tasks], Path(scratch, "copy"))
        take_out_differences(copy, tasks)
        ours = our_side(copy)
        skipped = {name for (_, name), result in ours[0].items() if result["status"] == "skipped"}
        print(f"{args.suite}: {len(tasks)} tasks, {len(skipped)} skipped here", *sorted(skipped))
        copy.leave_out(skipped)
        tasks = [task for task in tasks if task.name not in skipped]
        theirs = their_side(copy, tasks)
    if args.save:
        args.save.write_text(json.dumps({"ours": ours[1], "theirs": theirs[1]}, default=sorted))
    return int(not report(tasks, ours, theirs))


if __name__ == "__main__":
    raise SystemExit(main())
