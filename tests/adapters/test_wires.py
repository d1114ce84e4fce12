"""Reading replies, and turning an agent's own calls into ours."""

import json
import random

import pytest

from pytest_claw.agents.commandline import CONFIGS
from pytest_claw.agents.commandline.config import read_config
from pytest_claw.models.replies.failures import Failure
from pytest_claw.models.wires import WIRES
from tests.adapters.scripted import WRITERS, Step, as_stream


def random_step(rng):
    def text():
        return "".join(rng.choices(["a", " ", "\n\n", "data: ", '"', "书", "\u2028", "😀"], k=9))

    return Step(text(), [(f"tool{n}", {"command": text()}) for n in range(rng.randrange(4))])


@pytest.mark.parametrize("protocol", WIRES)
def test_a_reply_reads_the_same_however_it_is_cut(protocol):
    rng, wire = random.Random(0), WIRES[protocol]
    for _ in range(60):
        step = random_step(rng)
        whole, events = WRITERS[protocol](step, rng.randint(1, 30))
        stream = ": keep-alive\n\n" + as_stream(events)
        for form in (json.dumps(whole), stream, stream.replace("\n", "\r\n")):
            reply = wire.decode(form.encode())
            turn, usage = wire.turn(reply), wire.usage(reply["usage"])
            assert Step(turn.text, [(c.name, json.loads(c.arguments)) for c in turn.calls]) == step
            assert (usage["prompt_tokens"], usage["completion_tokens"]) == (100, 20)
        last_needed = len(events) - (3 if protocol == "chat" else 1)
        with pytest.raises(Failure):
            wire.decode(as_stream(events[: rng.randint(0, last_needed)]).encode())


def test_calls_that_share_an_index_stay_apart():
    parts = [{"index": 0, "id": n, "function": {"name": n, "arguments": "{}"}} for n in "ab"]
    events = [{"choices": [{"delta": {"tool_calls": [part]}}]} for part in parts]
    events.append({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]})
    wire = WIRES["chat"]
    turn = wire.turn(wire.decode(as_stream([*events, "[DONE]"]).encode()))
    assert [(call.name, call.arguments) for call in turn.calls] == [("a", "{}"), ("b", "{}")]


def test_tools_declared_inside_the_history_are_restricted_too():
    local, remote = {"type": "function"}, {"type": "web_search"}
    item = {"type": "additional_tools", "tools": [{"type": "namespace", "tools": [local, remote]}]}
    kept, removed = WIRES["responses"].restrict({"input": [item]})
    assert (kept["input"][0]["tools"][0]["tools"], removed) == ([local], ["web_search"])


def test_an_address_in_text_or_arguments_is_only_text():
    call = {"type": "tool_use", "input": {"url": "http://example.invalid"}}
    request = {"messages": [{"role": "assistant", "content": [call, {"text": "http://a.invalid"}]}]}
    assert WIRES["messages"].restrict(request) == (request, [])


PATCH = """*** Begin Patch
*** Add File: new.txt
+hello
*** Update File: a.py
*** Move to: b c.py
@@ def f():
 keep
-old
+new
*** Delete File: gone.txt
*** End Patch"""
PATCHED = [
    ("Write", {"file_path": "new.txt", "content": "hello\n"}),
    ("Edit", {"file_path": "a.py", "old_string": "keep\nold\n", "new_string": "keep\nnew\n"}),
    ("Bash", {"command": "mv a.py 'b c.py'"}),
    ("Bash", {"command": "rm gone.txt"}),
]
EDITS = {"path": "a", "edits": [{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": ""}]}
EDITED = [
    ("Edit", {"file_path": "a", "old_string": o, "new_string": n}) for o, n in ("12", ("3", ""))
]


def translate(agent, name, args):
    return read_config(CONFIGS / f"{agent}.yaml").own_tools.translate(name, args, "written")


@pytest.mark.parametrize(
    ("agent", "name", "args", "expected"),
    [
        (
            "codex",
            "exec_command",
            {"cmd": "ls", "tty": True},
            [("Bash", {"command": "ls", "tty": True})],
        ),
        ("codex", "shell", {"command": ["bash", "-lc", "a | b"]}, [("Bash", {"command": "a | b"})]),
        ("codex", "shell", {"command": ["rm", "a b"]}, [("Bash", {"command": "rm 'a b'"})]),
        ("codex", "write_stdin", {"chars": "rm a\n"}, [("Bash", {"command": "rm a\n"})]),
        ("codex", "write_stdin", {"chars": ""}, [("write_stdin", {"chars": ""})]),
        ("codex", "apply_patch", {"input": PATCH}, PATCHED),
        ("codex", "update_plan", {}, [("update_plan", {})]),
        ("openclaw", "edit", EDITS, EDITED),
        (
            "openclaw",
            "process",
            {"data": "ls", "text": "rm a"},
            [("Bash", {"command": "ls\nrm a"})],
        ),
    ],
)
def test_own_calls_get_our_names_and_arguments(agent, name, args, expected):
    assert translate(agent, name, args) == (expected, None)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("exec", {"input": "js"}),
        ("exec_command", {"script": "ls"}),
        ("write_stdin", None),
        ("apply_patch", {"input": "?"}),
    ],
)
def test_what_cannot_be_read_is_a_blind_spot(name, args):
    calls, doubt = translate("codex", name, args)
    assert [tool for tool, _ in calls] == [name]
    assert repr(name) in doubt


def test_config_can_extend_a_built_in_one(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(
        "extends: Claude Code\nfiles: {.claude/CLAUDE.md: Be brief.}\nharmless: [Skill]"
    )
    mine, base = read_config(path), read_config(CONFIGS / "claude-code.yaml")
    assert (mine.command, mine.resume, mine.env) == (base.command, base.resume, base.env)
    assert mine.files == base.files | {".claude/CLAUDE.md": "Be brief."}
    assert mine.own_tools.harmless == {*base.own_tools.harmless, "Skill"}
