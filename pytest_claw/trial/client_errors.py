"""Tells from an exception whether an agent's own model client met an outage.

The libraries are known by their classes' names, so that none has to be imported.
"""

from collections.abc import Collection, Mapping
from email.message import Message

from pytest_claw.blame import Blame
from pytest_claw.models.replies.failures import Kind, classify

SERVER_NAME = "claw"
"""In the `Server` header of each reply that a trial's own server gives."""
MODEL_CLIENTS = {"openai", "anthropic", "litellm", "groq"}
_ABOUT_THE_REQUEST = (400, 413, 422)
_ABOUT_THE_ACCOUNT = (Kind.DEAD_KEY, Kind.RATE_LIMIT, Kind.NO_SUCH_MODEL)
_NOT_SERVED = (401, 402, 403, 408, 429, *range(500, 600))
_NO_CONNECTION = {
    *("builtins.ConnectionError", "requests.ConnectionError", "requests.Timeout"),
    *("httpx.TransportError", "httpx2.TransportError", "aiohttp.ClientConnectionError"),
}


def blame_for_crash(error: BaseException, tool_statuses: Collection[int] = ()) -> Blame:
    """UNKNOWN for another library's failed request, which may have gone to a model, or not.

    To crash on a tool's reply, which has one of the `tool_statuses`, is the agent's doing.
    """
    classes = {f"{c.__module__.partition('.')[0]}.{c.__name__}" for c in type(error).__mro__}
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    status = status or (getattr(error, "code", None) if isinstance(error, Exception) else None)
    if classes & {f"{library}.APIError" for library in MODEL_CLIENTS}:
        # Some providers answer 400 for a dead key too.
        wrong = status in _ABOUT_THE_REQUEST
        wrong = wrong and classify(400, str(error)).kind not in _ABOUT_THE_ACCOUNT
        return Blame.AGENT if wrong else Blame.OTHER
    headers = getattr(response, "headers", None) or getattr(error, "headers", None)
    server = headers.get("Server") if isinstance(headers, Mapping | Message) else None
    is_from_a_tool = status in tool_statuses and str(server).startswith(SERVER_NAME)
    is_unserved = status in _NOT_SERVED and not is_from_a_tool
    return Blame.UNKNOWN if is_unserved or classes & _NO_CONNECTION else Blame.AGENT
