"""One call to a model, from admission to a repaired reply or an exception that assigns blame."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from pytest_claw.control import RunControl
from pytest_claw.errors import ProviderError, RunStopped
from pytest_claw.evidence.trace import Message
from pytest_claw.models import keys, pricing
from pytest_claw.models.admission import Admission
from pytest_claw.models.failures import Failure, Kind
from pytest_claw.models.reply import (
    ContentRefused,
    ContextOverflow,
    ImagesRefused,
    MalformedOutput,
    ModelStop,
    Reply,
    parse_reply,
    whole_characters,
)
from pytest_claw.models.retries import MAX_RETRY_AFTER, Retries, RetryPolicy
from pytest_claw.models.spec import ModelSpec
from pytest_claw.models.transport import Transport

T = TypeVar("T")

_STOPS: dict[Kind, type[ModelStop]] = {
    Kind.OVERFLOW: ContextOverflow,
    Kind.REFUSED: ContentRefused,
    Kind.IMAGES_REFUSED: ImagesRefused,
    Kind.MALFORMED: MalformedOutput,
}


class ModelClient:
    """Thread-safe. Make one for each spec in a process, so that its limits hold."""

    def __init__(
        self, spec: ModelSpec, control: RunControl, workers: int = 1, time_scale: float = 1.0
    ) -> None:
        self.spec = spec
        self._control = control
        self._admission = Admission(spec, control, workers)
        self._policy = RetryPolicy.of(spec, time_scale)
        self._lock = threading.Lock()
        self._opened: Transport | None = None
        self._refused: frozenset[str] = frozenset()
        self._first_temperature: float | None = None
        self._has_answered = False

    def preflight(self) -> None:
        """Raises InputError for a missing key or an unknown provider. Calls no model."""
        self._transport()

    def has_price(self) -> bool:
        return self.spec.price is not None or self._transport().has_price()

    def supports_vision(self) -> bool | None:
        """None when unknown."""
        if self.spec.vision is not None:
            return self.spec.vision
        return self._transport().supports_vision()

    @property
    def sent_parameters(self) -> dict[str, Any]:
        """The first call's temperature and the alias's params, less what the model refused."""
        return dict(keys.masked(self._parameters(self._first_temperature or 0)))

    def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[dict[str, Any]] = (),
        temperature: float = 0,
        json_schema: dict[str, Any] | None = None,
    ) -> Reply:
        """Raises a ModelStop where the agent may be the cause, and otherwise an Outage."""
        if self._first_temperature is None:
            self._first_temperature = temperature
        request = self._parameters(temperature, json_schema) | {"messages": list(messages)}
        if tools:
            request["tools"] = list(tools)
        retries = Retries(self._policy)
        refused: set[str] = set()
        while True:
            try:
                reply = self._attempt(request, self._policy.timeout)
            except Failure as error:
                failure = error
            else:
                # Only a success without a parameter shows that it was the cause.
                with self._lock:
                    self._refused |= refused
                    self._has_answered = True
                if reply.usage.unpriced and self._control.max_cost is not None:
                    self._control.stop(
                        f"--claw-max-cost cannot hold: {self.spec.label} reported no usage. "
                        "Go on with --claw-max-cost=none."
                    )
                return reply
            # Outside the handler, so that no traceback chains the unredacted failure.
            if parameter := _refused_parameter(failure, request):
                del request[parameter]
                refused.add(parameter)
            else:
                self._raise_if_final(failure, request)
                self._back_off(failure, retries)

    def relay(self, send: Callable[[float], T]) -> T:
        """Admission, retries and blame, as in `complete`, for a request that an agent wrote.

        `send` gets a timeout, and makes exactly one request or raises Failure.
        """
        retries = Retries(self._policy)
        while True:
            try:
                with self._admission.request():
                    answer = send(self._policy.timeout)
            except Failure as error:
                failure = error
            else:
                self._has_answered = True
                return answer
            self._raise_if_final(failure, {"messages": []})
            self._back_off(failure, retries)

    def _parameters(
        self, temperature: float, json_schema: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        wanted: dict[str, Any] = {"temperature": temperature}
        if json_schema:
            strict = json_schema.get("additionalProperties") is False
            schema = {"name": "reply", "schema": json_schema, "strict": strict}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
        wanted |= self.spec.params
        return {k: v for k, v in wanted.items() if v is not None and k not in self._refused}

    def _attempt(self, request: dict[str, Any], timeout: float) -> Reply:
        transport = self._transport()
        with self._admission.request():
            started = time.monotonic()
            body, listed_cost = transport.send(request, timeout)
            seconds = time.monotonic() - started
            reported = body.get("usage") if isinstance(body, dict) else None
            usage = pricing.measure(reported, self.spec.price, listed_cost)
            self._control.spend(usage.cost)
        try:
            return parse_reply(body, request["messages"], usage, seconds)
        except Failure as failure:
            failure.usage = usage
            raise

    def _raise_if_final(self, failure: Failure, request: dict[str, Any]) -> None:
        kind = failure.kind
        if kind is Kind.IMAGES_REFUSED and not _has_images(request["messages"]):
            kind = failure.kind = Kind.TRANSIENT if failure.status == 500 else Kind.REJECTED
        # A server whose memory is shared between requests also overflows under load, with a 500.
        if kind in _STOPS and (kind, failure.status) != (Kind.OVERFLOW, 500):
            self._raise_model_stop(failure)
        if kind is Kind.REJECTED:
            raise ProviderError(self.say("rejected the request", failure))
        if kind is Kind.DEAD_KEY or (kind is Kind.FORBIDDEN and not self._has_answered):
            self._stop_run("refused the key or the account", failure, self.spec.key_advice())
        # Once the model has answered, its name is right, and the server may just be restarting.
        if kind in (Kind.NO_SUCH_MODEL, Kind.WRONG_ADDRESS) and not self._has_answered:
            advice = "Check the model's name and its address, which often ends in /v1."
            self._stop_run("was not found", failure, advice)
        if kind is Kind.RATE_LIMIT and (failure.retry_after or 0) > MAX_RETRY_AFTER:
            what = f"is rate limited for {(failure.retry_after or 0) / 60:.0f} minutes"
            self._stop_run(what, failure, "Resume the run after that.")

    def _back_off(self, failure: Failure, retries: Retries) -> None:
        wait = retries.wait_after(failure)
        if wait is None:
            if failure.kind in _STOPS:
                self._raise_model_stop(failure)
            times = f"{retries.made} times" if retries.made > 1 else "once"
            raise ProviderError(self.say(f"failed {times}", failure))
        if failure.kind is Kind.RATE_LIMIT:
            self._control.pause(self.spec.endpoint, retries.pause_after(failure))
        self._control.sleep(wait)

    def _raise_model_stop(self, failure: Failure) -> NoReturn:
        stop = _STOPS[failure.kind](self.say("cannot go on", failure))
        stop.usage = failure.usage
        raise stop

    def _stop_run(self, what: str, failure: Failure, advice: str) -> NoReturn:
        message = f"{self.say(what, failure)} {advice}"
        self._control.stop(message)
        raise RunStopped(message)

    def say(self, what: str, failure: Failure) -> str:
        """A sentence about a failure, which holds no key."""
        text = " ".join(whole_characters(self.spec.redact(str(failure))).split())[:400]
        return f"{self.spec.label} {what} ({''.join(filter(str.isprintable, text))})."

    def _transport(self) -> Transport:
        with self._lock:
            self._opened = self._opened or _open(self.spec)
            return self._opened


def _open(spec: ModelSpec) -> Transport:
    if not spec.direct:
        from pytest_claw.models import via_litellm

        if not spec.url or via_litellm.is_provider(spec.model.partition("/")[0]):
            return via_litellm.LitellmTransport(spec)
    from pytest_claw.models.via_requests import RequestsTransport

    return RequestsTransport(spec)


def _refused_parameter(failure: Failure, request: dict[str, Any]) -> str | None:
    """The optional parameter to try without. Servers refuse a schema in too many ways to list."""
    rejected = failure.kind is Kind.REJECTED
    if rejected and "temperature" in request and "temperature" in failure.detail.lower():
        return "temperature"
    choked = failure.status == 500 and re.search("schema|response_format|grammar", failure.detail)
    return "response_format" if "response_format" in request and (rejected or choked) else None


def _has_images(messages: Sequence[Message]) -> bool:
    lists = (message["content"] for message in messages if isinstance(message.get("content"), list))
    return any(part.get("type") == "image_url" for parts in lists for part in parts)
