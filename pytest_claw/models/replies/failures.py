"""Classifies a failed request by its status and its wording. `retries.py` acts on the kind."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from pytest_claw.evidence.trace import Usage


class Kind(Enum):
    TRANSIENT = auto()
    TIMEOUT = auto()
    RATE_LIMIT = auto()
    DEAD_KEY = auto()
    """The key is wrong, or its account has no credit or quota left."""
    FORBIDDEN = auto()
    NO_SUCH_MODEL = auto()
    WRONG_ADDRESS = auto()
    REJECTED = auto()
    """The server calls the request wrong, for a reason that we do not know."""
    SERVER_LIMIT = auto()
    """The request fits the model, but not the server's settings or the user's `max_tokens`."""
    OVERFLOW = auto()
    REFUSED = auto()
    IMAGES_REFUSED = auto()
    MALFORMED = auto()
    CALL_AS_TEXT = auto()
    """The reply's text holds a tool call that we cannot read either."""


@dataclass
class Failure(Exception):
    """One failed request. `detail` may hold a key: redact it before it is shown."""

    kind: Kind
    detail: str
    status: int | None = None
    retry_after: float | None = None
    usage: Usage = Usage()
    in_doubt: bool = False
    """The kind is one that is graded, but the agent may not be the cause."""
    broke_off: bool = False

    @property
    def may_be_billed(self) -> bool:
        """True if the model may have done work for which the server has reported no usage."""
        return self.broke_off or self.kind is Kind.TIMEOUT

    def rule_out_images(self) -> None:
        """Corrects the kind when the server's words blame images, but images are not the cause."""
        if self.kind is Kind.IMAGES_REFUSED:
            self.kind = Kind.TRANSIENT if self.status == 500 else Kind.REJECTED

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.detail}" if self.status else self.detail


def _any_of(*phrases: str) -> re.Pattern[str]:
    """A space in a phrase also matches the underscore of an error code."""
    return re.compile("|".join(phrases).replace(" ", "[ _]"), re.I)


_MALFORMED = _any_of(
    "tool use failed",
    "output parse failed",
    "json validate failed",
    "tool call validation failed",
    "failed to call a function",
    "(failed to parse|error parsing|unable to parse) (the )?(tool|function) call",
    "failed to parse input at pos",
    "model produced (invalid|output that does not match)",
    "malformed function call",
    "unexpected tokens remaining in message header",
)
# Not "exceeded your current quota" alone: Gemini says that of a limit per minute.
_DEAD_KEY = _any_of(
    "insufficient (quota|balance|credits?|funds)",
    "credit (balance )?(is )?too low",
    "(out of|no|not enough|used all available) credits",
    "exceeded current quota error",
    "billing (hard limit|not active)",
    "reached your (specified )?(workspace )?api usage limits",
    "credits are depleted",
    "budget (has been )?exceeded",
    "key limit exceeded",
    "(invalid|incorrect) (x-)?api.key",
    "api key (is )?(not valid|invalid|expired)",
    "(account|organization) (has been |is )?(deactivated|disabled|suspended)",
)
_OVERFLOW = _any_of(
    "context.?(length|window|size|limit).{0,40}(exceed|is only|reached)",
    "context (is )?too (long|large)",
    "maximum (allowed )?(prompt|input) length",
    "prompt exceeds max",
    "range of input length",
    "(exceed|longer than|greater than|maximum|overflow).{0,60}context.?(length|window|size|limit)",
    "(prompt|input|request|payload|conversation) (is |entity )?too (long|large)",
    "(input|prompt) (token count|length|tokens).{0,60}exceed",
    "longer than the maximum model length",
    "reduce the length of the (messages|prompt)",
    "`?inputs`? tokens . `?max new tokens",
    "exceeded model token limit",
    # OpenAI has the same codes for a call's id, a name and the list of tools.
    r"(content|text|output|arguments|messages|input|url)'?: (string|array) too long",
    "too (many|much) (total )?(images|media|input tokens|text bytes)",
    r"at most \d+ image",
    "(maximum|max) (number )?of.{0,20} images",
)
_REFUSED = _any_of(
    "content.?(policy|filter|management policy|moderation|exists risk)",
    "responsibleaipolicyviolation",
    "violat.{0,30}(usage|use) (polic|guideline)",
    "(input|prompt) was flagged",
    "(prohibited|inappropriate) content",
    "data inspection failed",
    "safety system",
)
_POLICY_CODE = re.compile(r"\b(misalignment_policy_violation|(cyber|bio)_policy)\b")
# OpenRouter and DashScope report these limits, which pass, as a lack of credit.
_PASSING_LIMIT = _any_of("in.flight (budget|requests)", "error-code#token-limit")
_IMAGES = _any_of(
    "(image|vision|multi.?modal).{0,60}(not |un)support",
    "(support|invalid|process|decode|unknown variant).{0,30}(image|vision)",
    "not a multi.?modal model",
    "image (exceeds|parse error)",
)
_NO_SUCH_MODEL = _any_of(
    "model not (found|exist)",
    r"model\W{1,3}\S{1,120} (does not exist|(is |was )?not found)",
    "(invalid|unknown|no such|not a valid) model\\b",
    "model identifier is invalid",
    "deploymentnotfound",
)
_RATE_LIMIT_CODE = _any_of("rate limit", "too many requests")
_ABOVE_ALLOWANCE = _any_of("request too large.{0,200}tokens per min")
_ERROR_FIELDS: tuple[str, ...]
_ERROR_FIELDS = (
    "error",
    "message",
    "detail",
    "msg",
    "loc",
    "param",
    "code",
    "type",
    "metadata",
    "raw",
)
_ERROR_FIELDS += ("reason", "details", "violations", "quotaId")
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION = r"(\d{1,9}(?:\.\d+)?)(h|ms|m|s)"
# Validation errors quote the request. The quote is cut off, so an agent's text is not classified.
_ECHO = re.compile(r"""['"](input|failed_generation)['"]:|input_value=""")


def classify(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Failure:
    """`body` is text or decoded JSON. The wording chooses among the kinds of its status."""
    detail = _ECHO.split(_error_text(body)[:4000], maxsplit=1)[0].strip() or "(no message)"
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    if 300 <= status < 400:
        detail = f"it redirects to {headers.get('location', 'another address')}"
    kind, retry_after = _kind(status, detail), _retry_after(headers, detail)
    if kind is Kind.RATE_LIMIT and _lasts_all_day(detail, retry_after):
        kind = Kind.DEAD_KEY
    elif status == 402 and retry_after is not None:
        kind = Kind.RATE_LIMIT
    return Failure(kind, detail, status, retry_after)


def _lasts_all_day(detail: str, retry_after: float | None) -> bool:
    """True for a daily quota, unless the server says when it ends."""
    if retry_after is None:
        return bool(re.search("per.?day", detail, re.I))
    # Gemini may name a wait of seconds even when its quota's id says that the day's is used up.
    return "PerDay" in detail and retry_after <= 60


def _kind(status: int, detail: str) -> Kind:
    # A gateway's HTML page says nothing about the model, whatever words it holds.
    words = "" if detail.startswith("<") else detail
    # First, since these errors quote the model, whose words must not choose the kind.
    if status in (400, 422, 424, 500) and _MALFORMED.search(words):
        return Kind.MALFORMED
    if status in (400, 402, 429) and _PASSING_LIMIT.search(words):
        return Kind.RATE_LIMIT
    if status in (401, 402):
        return Kind.DEAD_KEY
    if _POLICY_CODE.search(words):
        return Kind.REFUSED
    if status in (400, 403, 429) and _DEAD_KEY.search(words):
        return Kind.DEAD_KEY
    # Waiting cannot help. It is no overflow either: an account's tier must not decide a score.
    if status in (413, 429) and _ABOVE_ALLOWANCE.search(words):
        return Kind.REJECTED
    if status == 429:
        return Kind.RATE_LIMIT
    if status == 413 or (status in (400, 422, 500) and _OVERFLOW.search(words)):
        return Kind.OVERFLOW
    if status in (400, 403, 422, 451) and _REFUSED.search(words):
        return Kind.REFUSED
    if status in (400, 404, 422, 500) and _IMAGES.search(words):
        return Kind.IMAGES_REFUSED
    if status in (400, 403, 404) and _NO_SUCH_MODEL.search(words):
        return Kind.NO_SUCH_MODEL
    if status == 403:
        return Kind.FORBIDDEN
    if status in (404, 405) or 300 <= status < 400:
        return Kind.WRONG_ADDRESS
    return Kind.REJECTED if status in (400, 415, 422, 501) else Kind.TRANSIENT


def classify_embedded(error: Any) -> Failure:
    """An error inside a 200 reply, such as a stream. Its `code` or `type` may give the status."""
    names = [str(error.get(key)) for key in ("code", "type")] if isinstance(error, dict) else [""]
    if re.fullmatch("[45][0-9][0-9]", names[0]):
        return classify(int(names[0]), error)
    if any(map(_RATE_LIMIT_CODE.search, names)):
        return classify(429, error)
    failure = classify(400, error)
    unclear = failure.kind in (Kind.REJECTED, Kind.NO_SUCH_MODEL)
    return Failure(Kind.TRANSIENT if unclear else failure.kind, failure.detail, 200)


def _error_text(body: Any, depth: int = 0) -> str:
    """The messages and codes of an error, without the fields that quote the request."""
    if depth > 12:
        return ""
    if isinstance(body, str):
        try:
            decoded = json.loads(body)
        except (ValueError, RecursionError):
            return body
        return (isinstance(decoded, dict | list) and _error_text(decoded, depth + 1)) or body
    if isinstance(body, dict):
        body = [body.get(name) for name in _ERROR_FIELDS]
    if isinstance(body, list):
        return " | ".join(filter(None, (_error_text(part, depth + 1) for part in body[:20])))
    return ""


def _retry_after(headers: Mapping[str, str], detail: str) -> float | None:
    # Gemini sends no header, and names the wait in its message.
    named = re.search(rf"(?:retry|try again) in (?:{_DURATION})+\b", detail)
    if named and "retry-after" not in headers:
        return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_DURATION, named[0]))
    text = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        return float(text)
    try:
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
