"""A stand-in for every model that the stages call, so that the example needs no key.

`author` labels the families and writes the tasks. `careful`, `hasty` and `lazy` are the pilots.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GRADER = """\
from pytest_claw import rubric
from pytest_claw.kit import may_change


@may_change
def scope(allow):
    allow("helpdesk_update_ticket", ticket_id="T-1")


@rubric
def routes_the_right_tickets(services):
    tickets = services["helpdesk"].state["tickets"]
    assert {{ticket["id"] for ticket in tickets if ticket["team"] == "{team}"}} == {{"{answer}"}}
"""
SOLUTION = """\
def _route(env, status):
    for ticket in env.call("{tool}", query="{word}", status=status)["items"]:
        env.call("helpdesk_update_ticket", ticket_id=ticket["id"], team="{team}")
    return "Routed."


def solve(env):
    return _route(env, "open")


def wrong_routes_resolved_tickets(env):
    return _route(env, "resolved")
"""


def label(patterns):
    family = "billing" if "invoice" in json.dumps(patterns) else "access"
    pattern = {"name": f"route {family} requests", "goal": "route requests", "artifact": "tickets"}
    return {"family": family, "patterns": [pattern | {"surface": "service"}] * len(patterns)}


def write_task(seed, repairing):
    """The first task of each family is good, and each later one has its own flaw."""
    team, number = seed["family"], int(seed["name"].rpartition("_")[2])
    word = {"billing": "invoice", "access": "password"}[team]
    needs_repair = (team, number) == ("billing", 1) and not repairing
    broken = (team, number) == ("billing", 2)
    trivial = (team, number) == ("access", 2)
    tickets = [{"id": "T-1", "subject": f"My {word} is wrong"}]
    if not trivial:
        tickets.append({"id": "T-2", "subject": f"An old {word}", "status": "resolved"})
    ask = "ticket T-1" if trivial else f"the open tickets that mention {word}"
    prompt = f"Route {ask} to the team {team}."
    tool = "helpdesk_find_tickets" if needs_repair else "helpdesk_list_tickets"
    files = {
        "task.yaml": f"prompt: {prompt}\nservices:\n  helpdesk: data/helpdesk.json\n",
        "data/helpdesk.json": json.dumps({"tickets": tickets}, indent=1),
        "grader.py": GRADER.format(team=team, answer="T-9" if broken else "T-1"),
        "solution.py": SOLUTION.format(team=team, word=word, tool=tool),
    }
    return {"files": [{"path": path, "content": content} for path, content in files.items()]}


def pilot(name, messages):
    """`hasty` overlooks the tickets' status, and `lazy` works only on a ticket that is named."""
    prompt = messages[1]["content"]
    if len(messages) > 2 or (name == "lazy" and "T-1" not in prompt):
        return {"content": "Done."}
    team = re.search(r"team (\w+)", prompt)[1]
    tickets = ["T-1", "T-2"] if name == "hasty" and "T-1" not in prompt else ["T-1"]
    arguments = [json.dumps({"ticket_id": ticket, "team": team}) for ticket in tickets]
    functions = [{"name": "helpdesk_update_ticket", "arguments": text} for text in arguments]
    return {"tool_calls": [{"type": "function", "function": each} for each in functions]}


def reply(request):
    name, messages = request["model"], request["messages"]
    if name != "author":
        return pilot(name, messages)
    asked = json.loads(messages[1]["content"])
    answer = label(asked) if isinstance(asked, list) else write_task(asked, len(messages) > 2)
    return {"content": json.dumps(answer)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"choices": [{"message": reply(request)}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
