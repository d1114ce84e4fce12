"""Tells a conversation that outgrew the model from a server that is set up too small."""

import re
import threading
from collections.abc import Callable
from typing import Any

from pytest_claw.blame import Blame, find_out
from pytest_claw.models.replies.failures import Failure, Kind

Request = dict[str, Any]
"""In any of the three protocols."""

CONTEXT_SETTINGS = (
    "OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp, --max-model-len for vLLM"
)
WORKING_CONTEXT = 30_000
"""In tokens. To fill this much is the agent's doing; a smaller context is the server's fault."""

_NEAR = 2 / 3
_USUAL_CONTEXT, _LARGEST_CONTEXT = 128_000, 2_000_000
SMALLEST_CONTEXT = 1000
_CHARACTERS_PER_TOKEN, _MOST_CHARACTERS_PER_TOKEN = 4, 6
_MOST_NEW_MESSAGES = 32
_TEXT_FIELDS = {"messages", "input", "system", "instructions", "content", "text", "output"}
_TEXT_FIELDS |= {"tool_calls", "function", "arguments"}

_STATED_CONTEXT = re.compile(r"context length (?:is|of) (?:only )?(\d+)|\d \+ \d+ > (\d+)")
_STATED_PROMPT = re.compile(
    r"(\d+) (?:input tokens|(?:tokens )?(?:in|from|of) (?:\w+ )?(?:messages|prompt|input))"
    r"|(\d+) \+ \d+ >"
)
_ABOUT_THE_MODEL = re.compile("context|token|image|media", re.I)
_PICTURE = re.compile("'type': '(input_)?image")


def weigh_overflow(failure: Failure, request: Request, context: int | None) -> None:
    """Corrects an overflow's kind unless the conversation really is near the model's context.

    `context` is the model's, in tokens, if it is listed.
    """
    if failure.kind is not Kind.OVERFLOW:
        return
    tokens = _characters(request) // _CHARACTERS_PER_TOKEN
    blame = find_out(
        lambda: _by_counts(failure, tokens), lambda: _by_size(failure, request, tokens, context)
    )
    failure.in_doubt = blame is Blame.UNKNOWN
    if blame is Blame.OTHER:
        failure.kind = Kind.SERVER_LIMIT


def limit_advice(failure: Failure) -> str:
    if failure.kind is not Kind.SERVER_LIMIT:
        return ""
    if failure.status == 413:
        return " Raise the server's limit on a request's size, as in nginx's client_max_body_size."
    return " The conversation itself fits, so lower `max_tokens`."


def _by_counts(failure: Failure, tokens: int) -> Blame:
    """Some servers add `max_tokens` to the prompt, and state both."""
    context, prompt = (p.search(failure.detail) for p in (_STATED_CONTEXT, _STATED_PROMPT))
    if not (context and prompt):
        return Blame.UNKNOWN
    tokens = max(tokens, int(prompt[1] or prompt[2]))
    return Blame.AGENT if tokens >= _NEAR * int(context[1] or context[2]) else Blame.OTHER


def _by_size(failure: Failure, request: Request, tokens: int, context: int | None) -> Blame:
    """A 413 that says nothing of the model is a limit on bytes, which any gateway may set."""
    is_page = failure.detail.startswith("<")
    if failure.status != 413:
        return Blame.AGENT
    # A provider's own limit on pictures' bytes is part of the model, and fewer may be sent.
    if not is_page and (_ABOUT_THE_MODEL.search(failure.detail) or _PICTURE.search(str(request))):
        return Blame.AGENT
    if tokens < _NEAR * (context or _USUAL_CONTEXT):
        return Blame.OTHER
    return Blame.AGENT if tokens > (context or _LARGEST_CONTEXT) else Blame.UNKNOWN


class TruncationCheck:
    """Notices a server that silently cuts prompts to fit its context. Thread-safe.

    A token count that is low, or that does not grow with its conversation, is only a suspicion:
    some servers count only what was not cached, or leave out old reasoning. It is proof when the
    count stays the same for the same request with more text in it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cleared = 0
        """The characters up to which a low count has another cause."""
        self._counts: dict[tuple[int, int], int] = {}
        """The latest count of each conversation, by its number of messages and of characters."""
        self._thread = threading.local()

    def was_cut(self, request: Request, counted: int, count: Callable[[Request], int]) -> bool:
        """`count` sends a request, and gives the prompt tokens that the server reports."""
        if counted < SMALLEST_CONTEXT:
            return False
        size = self._size_of(request)
        is_low = counted * _MOST_CHARACTERS_PER_TOKEN < size
        if not (self._has_stalled(request, size, counted) or is_low) or _is_compacted(request):
            return False
        with self._lock:
            if size <= self._cleared:
                return False
            for padding in ("one " * 200, "two " * 400):
                recounted = count(_padded(request, padding))
                if abs(recounted - counted) >= 20:
                    # A request that failed has shown nothing.
                    self._cleared = 2 * size if recounted else self._cleared
                    return False
            return True

    def _size_of(self, request: Request) -> int:
        """Its characters. Only the messages that are new to this thread are counted."""
        field = _history_field(request)
        history, (earlier, size) = request[field], getattr(self._thread, "last", ([], 0))
        if history[: len(earlier)] != earlier:
            earlier, size = [], 0
        size += _characters({field: history[len(earlier) :]})
        self._thread.last = history[:], size
        return size + _characters(request | {field: None})

    def _has_stalled(self, request: Request, size: int, counted: int) -> bool:
        """True if the count has grown far less than the text since the conversation's last one."""
        history, added = request[_history_field(request)], 0
        self._counts[len(history), size] = counted
        for length in reversed(range(len(history))[-_MOST_NEW_MESSAGES:]):
            added += _characters({"messages": history[length]})
            if before := self._counts.pop((length, size - added), None):
                return (counted - before) * 2 * _MOST_CHARACTERS_PER_TOKEN < added
        return False


def has_working_context(request: Request, counted: int, count: Callable[[Request], int]) -> bool:
    """For a server that has cut `request` to `counted` tokens, which need not be its context.

    Ollama keeps half of its context, or only the messages after one that does not fit.
    """
    if counted >= WORKING_CONTEXT:
        return True
    message = {"role": "user", "content": f"{'one ' * WORKING_CONTEXT}\nReply with the word OK."}
    left_out = ("tools", "tool_choice", "parallel_tool_calls", "system", "instructions")
    settings = {name: value for name, value in request.items() if name not in left_out}
    return count(settings | {_history_field(request): [message]}) >= WORKING_CONTEXT


def _history_field(request: Request) -> str:
    return "messages" if "messages" in request else "input"


def _is_compacted(request: Request) -> bool:
    """True if the agent has had the provider sum up its history, which is then no longer read."""
    entries = [entry for entry in request[_history_field(request)] if isinstance(entry, dict)]
    contents = [entry["content"] for entry in entries if isinstance(entry.get("content"), list)]
    parts = entries + [part for content in contents for part in content if isinstance(part, dict)]
    return any(part.get("type") == "compaction" for part in parts)


def _padded(request: Request, padding: str) -> Request:
    """The padding becomes the oldest message, which a server that drops messages drops first."""
    field = _history_field(request)
    history = request[field]
    if isinstance(history, str):
        return request | {field: padding + history}
    first = next((n for n, entry in enumerate(history) if entry.get("role") == "user"), 0)
    added = {"role": "user", "content": padding}
    return request | {field: [*history[:first], added, *history[first:]]}


def _characters(request: Request) -> int:
    """The length of a request's text and tools, without pictures and reasoning."""
    total, pending = len(str(request.get("tools", ""))), list[Any]([request])
    while pending:
        match pending.pop():
            case str(text):
                total += len(text)
            case list(entries):
                pending += entries
            case dict(fields) if fields.get("type") != "reasoning":
                pending += [fields[name] for name in fields.keys() & _TEXT_FIELDS]
    return total
