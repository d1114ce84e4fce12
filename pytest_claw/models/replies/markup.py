"""Reads the markup that a server without the right parser leaves in its model's words."""

import itertools
import json
import re
from collections.abc import Collection
from typing import Any

WrittenCall = dict[str, Any]
"""A `name`, and `arguments` as an object or as JSON text."""

_THINK_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think")
_REASONING_ENDS = {f"<{tag}>": f"</{tag}>" for tag in _THINK_TAGS} | {
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|end|>",
}
_TAG_START = re.compile(r"[<\[◁]")
_OPENED_BY_TEMPLATES = ("<think>", "<seed:think>", "<mm:think>", "[THINK]", "◁think▷")
_FINAL_CHANNEL = re.compile(r"\s*(<\|start\|>assistant)?<\|channel\|>final<\|message\|>")

_NAME_MARKUP = re.compile(
    r"""(?:\s|<[^<>]*>|\[TOOL_CALLS\]|to=|(?:functions?|tools?|default_api)[.:=])*
    (?P<name>[\w.-]+?) (?:commentary|analysis|json)?? (?::\d+|\(\)|\s*|\s*[<>\["].*)""",
    re.S | re.X,
)
_CALL_START = re.compile(
    r"<(?:\w+:)?tool_call>|<function\s*=|<[^\s<>/]{0,12}invoke name=|\[TOOL_CALLS\]"
    r"|<\|python_tag\|>|<[|\uff5c]?tool.calls?(?:.section)?(?:.begin|.start)?\W?>"
    r"|<start_function_call>|<(?:[^\w/]{1,2}\w{1,8}\W{1,2})?(?:function|tool)_calls>"
    r"|(?:<\|channel\|>\w{1,12} )?to=functions\.",
    re.I,
)
_MOST_QUOTES = 50
_FULL_STOPS = ".!?\u3002\uff01\uff1f"
_SENTENCE_BEGUN = re.compile(rf"""([^\s{_FULL_STOPS}] |[(\["'\u201c\uff08]|[^\W\0-\x7f])\Z""")
"""It ends in a word and a space, in an opening mark, or in a word of a script without spaces."""
_SENTENCE_GOES_ON = re.compile(r""" ?(\Z|[a-z,.;:)\]"'\u201d\u3002\uff09\uff0c\u4e00-\u9fff])""")
_CALL_END = re.compile(r"</(?:\w+:)?tool_call>|</function>|</[^\s<>]{0,12}invoke>", re.I)
_TAGGED_NAME = re.compile(r'\s*"?([\w.:-]+)"?\s*(?:>|\[ARGS\]|(?=<arg_key>)|$)')
_PARAMETER = re.compile(
    r'\s*(?:<[^\s<>/]{0,12}parameter(?:\s*=\s*| name=")([^<>"]+)[^<>]{0,40}>'
    r"|<arg_key>([^<>]+)</arg_key>\s*<arg_value>)"
)
_PARAMETER_END = re.compile(r"</[^\s<>]{0,12}parameter>|</arg_value>")


class UnreadableCall(ValueError):
    """The text holds a tool call that has no one clear reading."""


def split_reasoning(content: str) -> tuple[str, str]:
    """The inline reasoning with its tags, and what the model said. Together they are `content`."""
    if not _TAG_START.search(content):
        return "", content
    said = content
    if end := unopened_reasoning(content):
        said = content[end:].lstrip()
    # Bounded, since each step copies the text.
    for _ in range(8):
        opener = next((tag for tag in _REASONING_ENDS if said.lstrip().startswith(tag)), None)
        if not opener:
            break
        said = said.partition(_REASONING_ENDS[opener])[2].lstrip()
    if final := _FINAL_CHANNEL.match(said):
        said = said[final.end() :]
    return content[: len(content) - len(said)], said


def unopened_reasoning(content: str) -> int:
    """Where the reasoning ends if the chat template opened its tag, and otherwise 0."""
    # A judge's JSON may quote the tag from the evidence.
    if content.lstrip().startswith(("{", "```")):
        return 0
    for opener in _OPENED_BY_TEMPLATES:
        closers = re.finditer(re.escape(_REASONING_ENDS[opener]), content.partition(opener)[0])
        for closer in itertools.islice(closers, _MOST_QUOTES):
            if not _is_mentioned(content[: closer.start()], content[closer.end() :]):
                return closer.end()
    return 0


def _is_mentioned(before: str, after: str) -> bool:
    """True for a tag within code, or within a sentence."""
    in_fence = before.count("```") % 2 and after.count("```") % 2
    in_code = before.rpartition("\n")[2].count("`") % 2 and after.partition("\n")[0].count("`") % 2
    in_sentence = _SENTENCE_BEGUN.search(before[-2:]) and _SENTENCE_GOES_ON.match(after)
    return bool(in_fence or in_code or in_sentence)


def closing_call(reasoning: str) -> str:
    """The call with which a model has ended its turn while its reasoning was still open, if any."""
    _, opener, rest = reasoning.rstrip().removesuffix("</think>").rstrip().rpartition("<tool_call>")
    return opener + rest if opener and rest.endswith("</tool_call>") else ""


def known_name(name: str, tools: Collection[str]) -> str:
    """The tool's name without markup such as `functions.` or `<|channel|>`, if it is then known."""
    found = None if name in tools else _NAME_MARKUP.fullmatch(name[:200])
    return found["name"] if found and found["name"] in tools else name


def split_calls(text: str, tools: Collection[str]) -> tuple[str, list[WrittenCall]]:
    """What the model said, and the tool calls that it wrote as text. Raises UnreadableCall."""
    if not tools:
        return text, []
    if whole := _whole_text_calls(text, tools):
        return "", whole
    if (start := _first_call(text)) is None:
        return text, []
    written = text[start:]
    try:
        blocks = [_CALL_END.split(block, maxsplit=1) for block in _CALL_START.split(written)]
        calls = [call for body, *end in blocks if body.strip() for call in _read(body, bool(end))]
    except (ValueError, RecursionError):
        if any(name in written for name in tools):
            raise UnreadableCall(written[:120]) from None
        return text, []
    return (text[:start].rstrip(), calls) if calls else (text, [])


def _first_call(text: str) -> int | None:
    """Where the calls begin. One that a sentence leads into, and that words follow, is a report."""
    position = 0
    for _ in range(_MOST_QUOTES):
        if not (start := _CALL_START.search(text, position)):
            break
        before = text[: start.start()]
        if _is_quoted(before):
            position = start.end()
        elif before.rstrip()[-1:] not in _FULL_STOPS and (words := _words_after(text, start.end())):
            position = words
        else:
            return start.start()
    return None


def _words_after(text: str, position: int) -> int | None:
    """Where the words end that follow a row of calls. None if the reply ends with the calls."""
    while position < len(text):
        following = _CALL_START.search(text, position)
        end, after = following.span() if following else (len(text), len(text))
        if text[position:end].rstrip()[-1:] not in ">}]":
            return end
        position = after
    return None


def _is_quoted(before: str) -> bool:
    """True in code or a block quote, where an agent reports what it has read somewhere."""
    line = before.rpartition("\n")[2]
    in_fence = before.count("```") % 2 == 1
    return in_fence or line.count("`") % 2 == 1 or line.lstrip().startswith(">")


def _whole_text_calls(text: str, tools: Collection[str]) -> list[WrittenCall]:
    """The calls of known tools in a reply that is nothing else, and has no tags."""
    bare = text.strip().removeprefix("```json").strip("`").strip()
    if (python := re.match(r"\[(\w+)\(", bare)) and python[1] in tools and bare.endswith(")]"):
        raise UnreadableCall(bare[:120])
    try:
        calls = _json_calls(bare)
    except (ValueError, RecursionError):
        return []
    return calls if all(c["name"] in tools and c["arguments"] is not None for c in calls) else []


def _read(body: str, is_closed: bool) -> list[WrittenCall]:
    named = _TAGGED_NAME.match(body)
    if not named:
        return _json_calls(body)
    rest = body[named.end() :].strip()
    if rest.startswith("{"):
        return [{"name": named[1], "arguments": json.loads(rest, strict=False)}]
    if not is_closed:
        raise ValueError("more parameters may have been meant")
    return [{"name": named[1], "arguments": _tagged_arguments(rest)}]


def _json_calls(text: str) -> list[WrittenCall]:
    decoded = json.loads(text, strict=False)
    calls = []
    for entry in decoded if isinstance(decoded, list) else [decoded]:
        match entry:
            case {"name": str(name), **rest}:
                arguments = rest.get("arguments", rest.get("parameters"))
                if arguments is None and rest.keys() - {"arguments", "parameters"}:
                    raise ValueError("the arguments have another name")
                calls.append({"name": name, "arguments": arguments})
            case _:
                raise ValueError("not a call")
    return calls


def _tagged_arguments(text: str) -> dict[str, str]:
    """Every value stays text. The tool's schema gives it its type when the tool is called."""
    *parameters, rest = _PARAMETER_END.split(text)
    arguments = {}
    for parameter in parameters:
        opening = _PARAMETER.match(parameter)
        if not opening or "<parameter=" in parameter[opening.end() :]:
            raise ValueError("not one parameter")
        value = parameter[opening.end() :]
        arguments[(opening[1] or opening[2]).strip()] = value.removeprefix("\n").removesuffix("\n")
    if rest.strip():
        raise ValueError("text outside the parameters")
    return arguments
