"""The agent behind `claw play`. It reads its actions from standard input."""

import json
import os
import shlex
import sys
from typing import Any, TextIO

from pytest_claw.agents.env import Env, runtime_of
from pytest_claw.agents.registry import PLAYER_VARIABLE
from pytest_claw.errors import suggest
from pytest_claw.reporting.text import printable_lines

JSON_VARIABLE = "CLAW_PLAY_JSON"
HELP = """\
TOOL name=value ...   or   TOOL {"name": "value"}    call a tool
!COMMAND              run a shell command
tools [TOOL]          list the tools, or show one's parameters
ask TEXT              say something to the user
answer TEXT           give your answer, and be graded unless the user has more
TEXT may be a JSON string, for line breaks."""


def play(env: Env) -> str:
    as_json = bool(os.environ.get(JSON_VARIABLE))
    with os.fdopen(
        int(os.environ[PLAYER_VARIABLE]), "w", encoding="utf-8", errors="replace", closefd=False
    ) as out:
        _show(_opening(env, as_json), out, as_json)
        for line in iter(sys.stdin.readline, ""):
            word, _, rest = line.strip().partition(" ")
            try:
                if word == "answer":
                    return _text(rest)
                reply = _execute(env, word, rest.strip()) if word else {"help": HELP}
            except ValueError as error:
                reply = {"error": f"That line cannot be read: {error}. Try `help`."}
            _show(reply, out, as_json)
    return ""


def _opening(env: Env, as_json: bool) -> dict[str, Any]:
    if env.turn > 1 and not runtime_of(env).task.then[env.turn - 2].new_session:
        return {"user": env.messages[-1]["content"]}
    opening = {"new_session": "Nothing of the conversation is kept."} if env.session > 1 else {}
    opening |= {"instructions": env.instructions, "prompt": env.prompt}
    opening |= {"attachments": ", ".join(env.attachments)} if env.attachments else {}
    tools = [tool["function"] for tool in env.tools] if as_json else _tool_list(env)
    return {**opening, "tools": tools, "help": HELP}


def _execute(env: Env, word: str, rest: str) -> dict[str, Any]:
    specs = runtime_of(env).tools
    if word == "help":
        return {"help": HELP}
    if word == "tools" and not rest:
        return {"tools": _tool_list(env)}
    if word == "tools":
        if rest not in specs:
            return {"error": f"There is no tool {rest!r}. {suggest(rest, specs)}"}
        return {"tool": specs[rest].schema["function"]}
    if word == "ask":
        return {"user": env.ask(_text(rest)) or "(The user has left. Give your answer.)"}
    if word.startswith("!"):
        word, args = "Bash", {"command": f"{word[1:]} {rest}".strip()}
    else:
        args = _arguments(
            rest, specs[word].parameters.get("properties", {}) if word in specs else {}
        )
    call = env.attempt(word, args)
    pictures = [str(runtime_of(env).images.folder / name) for name in call.images]
    return {"status": call.status, "reply": call.response} | (
        {"images": pictures} if pictures else {}
    )


def _arguments(written: str, parameters: dict[str, Any]) -> dict[str, Any]:
    if written.startswith("{"):
        return dict(json.loads(written))
    args: dict[str, Any] = {}
    for pair in shlex.split(written):
        name, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"write name=value, with quotes around any spaces, not {pair!r}")
        schema = parameters.get(name, {"type": "string"})
        takes_text = any(each.get("type") == "string" for each in schema.get("anyOf", [schema]))
        try:
            args[name] = value if takes_text else json.loads(value)
        except ValueError:
            raise ValueError(f"`{name}` takes JSON, such as 2, true or '[\"a\"]'") from None
    return args


def _text(written: str) -> str:
    quoted = len(written) > 1 and written[0] == written[-1] == '"'
    return str(json.loads(written)) if quoted else written


def _tool_list(env: Env) -> str:
    return "\n".join(
        f"{name}({_parameter_list(spec.parameters)}): {spec.description}"
        for name, spec in runtime_of(env).tools.items()
    )


def _parameter_list(parameters: dict[str, Any]) -> str:
    """The names, each with its allowed values if it has a fixed set: `id, status=open|closed`."""
    entries = []
    for name, schema in parameters.get("properties", {}).items():
        values = [str(v) for each in schema.get("anyOf", [schema]) for v in each.get("enum", ())]
        entries.append(f"{name}={'|'.join(values)}" if values else name)
    return ", ".join(entries)


def _show(fields: dict[str, Any], out: TextIO, as_json: bool) -> None:
    if as_json:
        print(json.dumps(fields, ensure_ascii=False), file=out, flush=True)
        return
    for name, value in fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1)
        separator = "\n" if "\n" in text else " "
        print(printable_lines(f"[{name}]{separator}{text.rstrip()}"), file=out)
    print("> ", end="", file=out, flush=True)
