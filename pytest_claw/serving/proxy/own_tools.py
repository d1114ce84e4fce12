"""Translates calls to an agent's own shell and file tools into calls to ours, for the trace."""

import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from pytest_claw.evidence.trace import Call
from pytest_claw.gateway.values import strict_copy

Args = dict[str, Any]
Translated = tuple[str, Args]

PATCH = "patch"
"""Not a tool of ours: a patch in the `*** Begin Patch` format, which may stand for several."""
MAIN_ARGUMENT = {
    "Bash": "command",
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "Glob": "pattern",
    "Grep": "pattern",
    PATCH: "input",
}
_RESULT_KEY = {"Bash": "stdout", "Read": "content"}
_FILE = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)$", re.M)
_MOVE = re.compile(r"^[ \t]*\*\*\* Move to: (.+)$", re.M)


@dataclass(frozen=True)
class Rule:
    tool: str
    args: Mapping[str, list[str]] = field(default_factory=dict)
    """For each of our arguments, the agent's names for it."""
    each: str | None = None
    """The argument that holds a list, if each of its entries is a call of its own."""
    optional: bool = False
    """Without its main argument it runs nothing, as when it only polls a process."""
    exit_code: str | None = None
    """A pattern whose group is the exit code in the result."""


@dataclass(frozen=True)
class OwnTools:
    rules: Mapping[str, Rule] = field(default_factory=dict)
    harmless: Collection[str] = ()
    """Tools that run no command and touch no file, other than through more calls of the model."""

    def translate(
        self, name: str, args: Args | None, written: str
    ) -> tuple[list[Translated], str | None]:
        """The calls for the trace, and why they may not be all that the agent did."""
        as_it_is = [(name, {"raw_arguments": written} if args is None else args)]
        rule = self.rules.get(name)
        if rule is None:
            doubt = (
                f"The agent's tool {name[:100]!r} may have run commands or touched files unseen."
            )
            return as_it_is, None if name in self.harmless else doubt
        calls = [
            call for each in _split_batch(rule, args or {}) for call in _as_our_calls(rule, each)
        ]
        if calls or (rule.optional and args is not None):
            return calls or as_it_is, None
        return (
            as_it_is,
            f"The arguments of a call to the agent's tool {name!r} were not understood.",
        )

    def answered(self, call: Call, name: str, text: str, failed: bool) -> Call:
        """The call with its result. As with our Bash, a failed command still has status 200."""
        body: Args = {_RESULT_KEY.get(call.tool, "output"): text}
        if call.tool != "Bash":
            return replace(call, status=400 if failed else 200, response=body)
        pattern = self.rules[name].exit_code if name in self.rules else None
        found = re.search(pattern, text) if pattern else None
        stated = found and re.fullmatch(r"-?[0-9]{1,9}", found[1] or "")
        code = int(stated[0]) if stated else int(failed)
        return replace(call, status=200, response={"exit_code": code, **body, "stderr": ""})


def parse_object(text: str) -> Args | None:
    """A call's arguments, or None unless they are a JSON object that can be saved."""
    try:
        value = strict_copy(json.loads(text.strip() or "{}", strict=False))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _split_batch(rule: Rule, args: Args) -> list[Args]:
    entries = args.get(rule.each or "")
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        return [args]
    shared = {key: value for key, value in args.items() if key != rule.each}
    return [shared | entry for entry in entries]


def _as_our_calls(rule: Rule, given: Args) -> list[Translated]:
    args, main = dict(given), MAIN_ARGUMENT[rule.tool]
    for ours, theirs in rule.args.items():
        values = [value for name in theirs if (value := args.pop(name, None)) is not None]
        if ours == "command" and values:
            # If it is given under two names, there is no telling which one the agent runs.
            args[ours] = "\n".join(filter(None, map(_command, values)))
        elif values:
            args[ours] = values[0]
    if rule.tool == "Bash" and args.get(main):
        args[main] = _command(args[main])
    if not (args.get(main) and isinstance(args[main], str)):
        return []
    return list(_patch_calls(args[main])) if rule.tool == PATCH else [(rule.tool, args)]


def _command(value: Any) -> str:
    match value:
        case [str(shell), "-c" | "-lc", str(script)] if PurePosixPath(shell).name.endswith("sh"):
            return script
        case list():
            return shlex.join(map(str, value))
    return str(value)


def _patch_calls(text: str) -> Iterator[Translated]:
    """The calls that our tools would need for the same changes."""
    _, *parts = _FILE.split(text.replace("\r\n", "\n"))
    for action, written, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = written.strip()
        if action == "Delete":
            yield "Bash", {"command": shlex.join(["rm", path])}
        elif action == "Add":
            yield "Write", {"file_path": path, "content": _side(body, "+")}
        else:
            hunks = re.split(r"^@@.*$", body, flags=re.M)
            sides = [(_side(hunk, " -"), _side(hunk, " +")) for hunk in hunks]
            for old, new in [pair for pair in sides if any(pair)] or [("", "")]:
                yield "Edit", {"file_path": path, "old_string": old, "new_string": new}
            if moved := _MOVE.search(body):
                yield "Bash", {"command": shlex.join(["mv", path, moved[1].strip()])}


def _side(hunk: str, marks: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n") if line and line[0] in marks)
