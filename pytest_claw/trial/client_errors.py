"""Tells from an exception whether an agent's own model client met an outage.

The libraries are known by their classes' names, so that none has to be imported.
"""

from pytest_claw.blame import Blame

MODEL_CLIENTS = {"openai", "anthropic", "litellm", "groq"}
_ABOUT_THE_REQUEST = (400, 413, 422)
_NO_CONNECTION = {
    *("builtins.ConnectionError", "requests.ConnectionError", "requests.Timeout"),
    *("httpx.TransportError", "httpx2.TransportError", "aiohttp.ClientConnectionError"),
}


def blame_for_crash(error: BaseException) -> Blame:
    """UNKNOWN for another library's failed request, which may have gone to a model, or not."""
    classes = {f"{c.__module__.partition('.')[0]}.{c.__name__}" for c in type(error).__mro__}
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    if classes & {f"{library}.APIError" for library in MODEL_CLIENTS}:
        return Blame.AGENT if status in _ABOUT_THE_REQUEST else Blame.OTHER
    overloaded = isinstance(status, int) and (status == 429 or status >= 500)
    return Blame.UNKNOWN if overloaded or classes & _NO_CONNECTION else Blame.AGENT
