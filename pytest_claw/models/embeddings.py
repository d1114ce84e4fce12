"""Sends a request for embeddings that an agent wrote, with the real key."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from pytest_claw.evidence.trace import Usage
from pytest_claw.models import pricing
from pytest_claw.models.client import ModelClient
from pytest_claw.models.providers import target_of
from pytest_claw.models.raw import usage_of
from pytest_claw.models.replies.failures import Failure, Kind, classify
from pytest_claw.models.transports.via_requests import RequestsTransport
from pytest_claw.models.wires.base import SHAPE_ERRORS, Json

FIELDS = ("input", "dimensions", "encoding_format", "input_type", "task", "truncate")
"""The fields that are sent on."""
_NOT_FIELDS = ("extra_headers", "stream")


@dataclass(frozen=True)
class Embeddings:
    """The provider's response. With a status of 400 or more, it has rejected the request."""

    status: int
    content: str
    usage: Usage = Usage()


class Embedder:
    def __init__(self, client: ModelClient) -> None:
        self._client = client
        self._spec = target_of(client.spec).spec
        self._transport = RequestsTransport(self._spec, "/embeddings")

    def embed(self, request: Json, bill: Callable[[Usage], object], must_work: bool) -> Embeddings:
        """Raises an Outage if the provider fails, and with `must_work` also for a rejection."""
        params = {k: v for k, v in self._spec.params.items() if k not in _NOT_FIELDS}
        params |= params.pop("extra_body", {})
        fields = request | params | {"model": self._spec.model}
        body = {name: value for name, value in fields.items() if value is not None}

        def attempt(_: Json, timeout: float) -> Embeddings:
            try:
                status, content, headers = self._transport.post(body, timeout, {})
            except Failure as unanswered:
                if unanswered.may_be_billed:
                    bill(pricing.UNFINISHED)
                raise
            text = content.decode("utf-8-sig", "replace")
            if status < 300:
                bill(usage := self._usage(text))
                return Embeddings(status, text, usage)
            if must_work or status not in (400, 403, 413, 422):
                raise classify(status, text, headers)
            return Embeddings(status, self._spec.redact(text))

        # The sender's probes rewrite a conversation, so it is not shown this request.
        return self._client.sender.send({}, attempt)

    def _usage(self, text: str) -> Usage:
        try:
            reply = json.loads(text)
            if not reply["data"][0]["embedding"]:
                raise ValueError
            reported = reply.get("usage") or {}
            tokens = reported.get("prompt_tokens", reported.get("total_tokens"))
        except SHAPE_ERRORS:
            raise Failure(Kind.TRANSIENT, "the reply holds no embedding") from None
        counts = reported | {"prompt_tokens": tokens, "completion_tokens": 0} if tokens else {}
        return usage_of(self._client, counts)


embedder = lru_cache(maxsize=64)(Embedder)
"""One for each model, so that trials share its connections."""
