"""Takes any agent through a task's turns, and tells it what was said before."""

import copy
import json
from collections.abc import Callable

from pytest_claw.evidence.events import MessageAdded
from pytest_claw.evidence.trace import Call, Message
from pytest_claw.task.history import as_transcript
from pytest_claw.trial.runtime import TrialRuntime, result_text
from pytest_claw.trial.supervisor import record_answer

_SO_FAR = "The conversation so far, in which you are the assistant:\n{}\n\nThe user now says:\n{}"


def take_turns(runtime: TrialRuntime, work: Callable[[], str]) -> str:
    """Calls `work` for each turn that it does not reach by itself, through `ask_user`."""
    answer = work()
    while runtime.turns.upcoming:
        record_answer(answer, runtime)
        runtime.proxy.drain()
        prompt = runtime.next_turn(runtime.trace.answer)
        if not runtime.proxy.requests:  # Otherwise the proxy records it as the model gets it.
            runtime.record(MessageAdded({"role": "user", "content": prompt}))
        answer = work()
    return answer


def messages_so_far(runtime: TrialRuntime, newest: int = -1) -> list[Message]:
    """The present session in the chat-completions form, up to that message of the user's."""
    trace, session = runtime.trace, runtime.turns.session
    messages = copy.deepcopy(runtime.task.history) if session == 1 else []
    for stops, exchange in enumerate(trace.exchanges[:newest]):
        if exchange.session == session:
            messages.append({"role": "user", "content": exchange.text})
            for call in (call for call in trace.tool_calls if call.stops == stops):
                messages += call_messages(call)
            if exchange.answer.strip():
                messages.append({"role": "assistant", "content": exchange.answer})
    return [*messages, {"role": "user", "content": trace.exchanges[newest].text}]


def prompt_so_far(runtime: TrialRuntime) -> str:
    """The session up to the present turn's message as one text, for agents that take only that."""
    turns = [exchange.turn for exchange in runtime.trace.exchanges]
    *earlier, newest = messages_so_far(runtime, turns.index(turns[-1]))
    return (
        _SO_FAR.format(as_transcript(earlier), newest["content"]) if earlier else newest["content"]
    )


def call_messages(call: Call, arguments: str = "") -> list[Message]:
    """A call and its result, as a model would have made and read them."""
    arguments = arguments or json.dumps(call.args, ensure_ascii=False)
    function = {"name": call.tool, "arguments": arguments}
    request = {"id": call.id, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [request]},
        {"role": "tool", "tool_call_id": call.id, "content": result_text(call)},
    ]
