"""A call that passes FastAPI by gets the answer that FastAPI would give."""

from datetime import date
from typing import Annotated, Any

import pytest
from fastapi import Body, HTTPException
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from pytest_claw.published.declarations import Route
from pytest_claw.published.mocks.fastapi_routes import FastApiRoutes
from pytest_claw.published.mocks.servers import Application

ROUTE = Route("POST", "/notes")
REPLIES = {
    "dict": {"day": date(2026, 3, 2), "pair": (1, "二"), "nested": {1: None}},
    "not a number": {"amount": float("nan")},
    "half a character": {"text": "\ud83d"},
    "list": [1],
    "response": JSONResponse({"error": "Gone."}, 410),
    "refusal": HTTPException(404, "No such note."),
    "crash": KeyError("id"),
}


class Note(BaseModel):
    count: int = 1


def handlers(answer):
    def plain(req: Note) -> dict[str, Any]:
        return answer(req)

    def optional(req: Note | None = None) -> dict[str, Any]:
        return answer(req)

    def embedded(req: Annotated[Note, Body(embed=True)]) -> dict[str, Any]:
        return answer(req)

    def many(req: list[Note]) -> dict[str, Any]:
        return answer(req)

    return plain, optional, embedded, many


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_the_outcome_and_the_handlers_calls_are_those_of_fastapi(reply):
    seen = []

    def answer(request):
        seen.append(request)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def outcome(send, *arguments):
        seen.clear()
        try:
            return repr((send(*arguments), seen))
        except Exception as error:
            return repr((type(error), seen))

    for handler in handlers(answer):
        application = Application()
        application.post(ROUTE.path)(handler)
        routes = FastApiRoutes(application)
        for body in ({}, {"count": "2", "more": 1}, {"count": "two"}, {"req": {"count": 3}}):
            expected = outcome(routes.through_fastapi, handler, ROUTE, body)
            assert outcome(routes.request, application, ROUTE, body) == expected
