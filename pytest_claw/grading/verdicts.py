"""Finds the verdict in a judge's reply, which may also hold drafts and quote the agent."""

import json
import re
from typing import Any, NamedTuple

_MAX_REPLY_CHARACTERS = 200_000
_OBJECT_OR_THINK_TAG = re.compile(r"\{\s*\"|</?think>")
_decoder = json.JSONDecoder(strict=False)


class _ScoreObject(NamedTuple):
    fields: dict[str, Any]
    source: str
    fenced: bool


def parse_verdict(reply: str, evidence: str = "") -> tuple[float, str]:
    """The score and the reasoning. Raises ValueError rather than guess."""
    if len(reply) > _MAX_REPLY_CHARACTERS:
        raise ValueError("the reply is too long")
    whole = reply.strip().removeprefix("```json").strip("`\n ")
    candidates = [
        candidate
        for candidate in _score_objects(reply)
        if candidate.source == whole or candidate.source not in evidence
    ]
    if not candidates:
        raise ValueError("the reply does not end with a JSON object that has a score")
    final = candidates[-1]
    fenced = [candidate for candidate in candidates if candidate.fenced]
    if fenced and fenced[-1].fields["score"] != final.fields["score"]:
        raise ValueError("the reply gives two different scores")
    score = final.fields["score"]
    if isinstance(score, str) and re.fullmatch(r"[01](\.\d+)?", score, re.ASCII):
        score = float(score)
    if isinstance(score, bool) or not isinstance(score, int | float) or not 0 <= score <= 1:
        raise ValueError(f"the score {score!r:.40} is not a number from 0 to 1")
    return float(score), str(final.fields.get("reasoning", ""))


def _score_objects(reply: str) -> list[_ScoreObject]:
    """The objects with a score that follow all thinking and any broken object."""
    found: list[_ScoreObject] = []
    position, thinking = 0, False
    while token := _OBJECT_OR_THINK_TAG.search(reply, position):
        start, position = token.span()
        if token.group().startswith("<"):
            found, thinking = [], token.group() == "<think>"
            continue
        try:
            fields, position = _decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            found = []
            continue
        if "score" in fields:
            fenced = reply[position : position + 20].lstrip().startswith("```")
            found.append(_ScoreObject(fields, reply[start:position], fenced))
    return [] if thinking else found
