"""Gets the published harness's prompts, tool schemas and error bodies from the user's checkout.

Its judge and its simulated user build a request and send it in one method. So they are given a
stand-in for the OpenAI client, which hands the request back to us unsent.
"""

import json
import random
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from pytest_claw.evidence.trace import Message
from pytest_claw.published import library
from pytest_claw.published.stand_ins import StandIn, run_coroutine, run_privately
from pytest_claw.published.suites import Checkout
from pytest_claw.toolspec import ToolSpec
from pytest_claw.user_code import locating_errors

_SOURCES = (
    "config.py",
    "runner/system_prompt.py",
    "runner/sandbox_tools.py",
    "runner/user_agent.py",
)
_FAULTS = "mock_services/_base.py"
_KINDS_OF_FAULT = 3


class _Unsent(BaseException):
    """Carries a request's messages. It is no Exception, so it passes the checkout's retries."""


def _hand_back(*, messages: list[Message], **settings: Any) -> NoReturn:
    raise _Unsent(messages)


_CLIENT = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=_hand_back)))
_OPENAI = SimpleNamespace(OpenAI=lambda **settings: _CLIENT)


def sources(checkout: Checkout) -> list[Path]:
    """The files that the wording comes from. The judge's is among the grader's files."""
    files = [*(checkout.package_folder / name for name in _SOURCES), checkout.root / _FAULTS]
    return [file for file in files if file.is_file()]


@cache
def sandbox_tools(checkout: Checkout) -> list[ToolSpec]:
    theirs = _module(checkout, "runner.sandbox_tools").SANDBOX_TOOLS
    return [ToolSpec(tool.name, tool.description, tool.input_schema) for tool in theirs]


def system_prompt(checkout: Checkout, definition: Any) -> str:
    """`definition` is the checkout's TaskDefinition."""
    declared = {tool.name for tool in definition.tools}
    theirs = _module(checkout, "runner.sandbox_tools").SANDBOX_TOOLS
    builder = _module(checkout, "runner.system_prompt")
    with locating_errors(Path(builder.__file__)):
        extra = [tool for tool in theirs if tool.name not in declared]
        return str(
            builder.build_system_prompt(definition, builder.PromptConfig(), extra_tools=extra)
        )


def judge_requests(checkout: Checkout) -> Callable[..., list[Message]]:
    """Gives a function from one of the judge's methods, by name, and its arguments to messages."""
    judge = _module(checkout, "graders.llm_judge").LLMJudge()
    return lambda method, *arguments: _request_of(partial(getattr(judge, method), *arguments))


def user_requests(checkout: Checkout) -> Callable[[str, list[dict[str, Any]]], list[Message]]:
    """Gives a function from the persona and the conversation, in the checkout's shape, likewise."""
    user = _module(checkout, "runner.user_agent").UserAgent(model_id="", api_key="")
    message = library.models_of(checkout).Message
    return lambda persona, conversation: _request_of(
        partial(user.generate_response, persona, [message(**each) for each in conversation])
    )


@cache
def fault_bodies(checkout: Checkout) -> dict[int, Any]:
    """What the services' error middleware answers, by status. Each kind is drawn in turn."""
    from starlette.requests import Request
    from starlette.responses import JSONResponse

    file, kinds = library.required(checkout.root / _FAULTS), iter(range(_KINDS_OF_FAULT))
    modules = {
        # FastAPI only passes these on, and takes a quarter of a second to import.
        "fastapi": StandIn("fastapi", Request=Request),
        "fastapi.responses": StandIn("fastapi.responses", JSONResponse=JSONResponse),
        "random": StandIn(random, choices=lambda among, **weights: [among[next(kinds)]]),
        "time": StandIn(time, sleep=lambda seconds: None),
    }
    request = SimpleNamespace(url=SimpleNamespace(path="/"), headers={}, method="POST")

    async def pass_on(request: Any) -> None:
        return None

    with locating_errors(file):
        middleware = run_privately(file, {"ERROR_RATE": "1"}, modules).ErrorInjectionMiddleware(
            None
        )
        calls = (middleware.dispatch(request, pass_on) for _ in range(_KINDS_OF_FAULT))
        replies = [run_coroutine(call, "The error middleware") for call in calls]
    return {reply.status_code: json.loads(reply.body) for reply in replies if reply}


@cache
def _module(checkout: Checkout, name: str) -> Any:
    return library.private_module(checkout, name, {"openai": _OPENAI})


def _request_of(send: Callable[[], object]) -> list[Message]:
    try:
        send()
    except _Unsent as unsent:
        return list(unsent.args[0])
    raise RuntimeError("The checkout's code made no request through the OpenAI client.")
