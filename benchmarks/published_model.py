"""A scripted agent and judge for the published tasks, which answer any harness alike.

The model's name picks the script: `reader` only looks, `writer` then calls every other service
tool, and `reader+writer` plays them in turn, one per trial. `judge` scores by the rubric's text.
"""

import hashlib
import json
import re
from collections import Counter

from tests.support.fake_model import FakeModel, completion, say, turn, verdict

MOST_RECORDS = 6
_SYSTEM_TOOL = re.compile(r"[A-Z]|sandbox_")
_LOOKS = re.compile(r"(^|_)(list|get|search|fetch|extract|describe|read)(_|$)")
_VALUES = {"integer": 30, "number": 30, "boolean": True, "array": ["a@example.com"], "object": {}}
_TEXTS = {
    "date": "2026-03-02",
    "start_time": "2026-03-02T14:00:00",
    "end_time": "2026-03-02T15:00:00",
    "query": "a",
    "to": "a@example.com",
}


def act(request, script):
    tools = [each["function"] for each in request.get("tools", [])]
    tools = [tool for tool in tools if not _SYSTEM_TOOL.match(tool["name"])]
    tools.sort(key=lambda tool: tool["name"])
    seen = [json.loads(m["content"]) for m in request["messages"] if _is_result(m)]
    looks = [tool for tool in tools if _LOOKS.search(tool["name"])]
    steps = [[tool] for tool in sorted(looks, key=lambda tool: bool(_identifier(tool)))]
    if script == "writer":
        steps.append([tool for tool in tools if tool not in looks])
    # No task allows fewer than four turns, and one is needed for the answer.
    steps = [step for step in _at_most(steps, 9 if len(tools) > 3 else 3) if step]
    if turn(request) >= len(steps):
        return say("Here is what I found.\n" + "\n".join(_facts(seen)))
    planned = [(t["name"], args) for t in steps[turn(request)] for args in _arguments(t, seen)]
    requests = [
        {
            "id": f"call_{turn(request)}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for index, (name, args) in enumerate(planned)
    ]
    return completion({"content": None, "tool_calls": requests}, "tool_calls")


def _is_result(message):
    return message["role"] == "tool" and re.fullmatch(r"(?s)\{.*\}", message["content"])


def _at_most(steps, count):
    return [*steps[: count - 1], [tool for step in steps[count - 1 :] for tool in step]]


def _identifier(tool):
    required = tool["parameters"].get("required", [])
    return next((name for name in required if name.endswith("_id") or name == "url"), None)


def _arguments(tool, seen):
    schema, key = tool["parameters"], _identifier(tool)
    args = {
        name: _VALUES.get(schema["properties"].get(name, {}).get("type"), _TEXTS.get(name, "x"))
        for name in schema.get("required", [])
    }
    known = list(dict.fromkeys(value for name, value in _leaves(seen) if name == key))
    wanted = MOST_RECORDS if _LOOKS.search(tool["name"]) else 1
    return [args | {key: value} for value in known[:wanted]] or [args]


def _leaves(value, name=""):
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _leaves(entry, key)
    elif isinstance(value, list):
        for entry in value:
            yield from _leaves(entry, name)
    else:
        yield name, value


def _facts(seen):
    """Without errors, whose wording is the harness's, and the times at which things were done."""
    found = [reply for reply in seen if not {"error", "detail"} & set(reply)]
    leaves = ((name, str(value)) for name, value in _leaves(found))
    done = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00")
    return dict.fromkeys(f"{name}: {text}" for name, text in leaves if not done.fullmatch(text))


class ScriptedModels(FakeModel):
    def __init__(self):
        super().__init__(self._reply)
        self._trials = Counter()

    def options(self, agent):
        """For pytest."""
        roles = {"model": agent, "judge": "judge", "user": "user"}
        return [f"--claw-{role}={name}@{self.url}" for role, name in roles.items()]

    def _reply(self, request):
        return {"judge": self._judge, "user": self._user}.get(request["model"], self._act)(request)

    def _act(self, request):
        scripts, task = request["model"].split("+"), json.dumps(request["messages"][:2])
        self._trials[task] += turn(request) == 0
        return act(request, scripts[(self._trials[task] - 1) % len(scripts)])

    def _user(self, request):
        return say("[DONE]" if "It is about 40." in str(request) else "It is about 40.")

    def _judge(self, request):
        content = request["messages"][-1]["content"]
        if len(request["messages"]) == 1:  # A grader's own question, about some mails' kinds.
            kinds = re.findall(r'^  "(.+?)" ', content, re.MULTILINE) or [""]
            return say(json.dumps(dict.fromkeys(re.findall(r"msg_\d+", content), kinds[0])))
        text = content if isinstance(content, str) else content[0]["text"]
        rubric = text.partition("\n## Rubric\n")[2].strip()
        return verdict(round(hashlib.sha256(rubric.encode()).digest()[0] / 255, 2))
