"""The built-in loop: ask the model, run its tool calls, and repeat."""

from pytest_claw.agents.conversation import take_turns
from pytest_claw.agents.pictures import ImageWindow, pictures_message, sight_test
from pytest_claw.agents.prompt import opening_message, system_prompt
from pytest_claw.errors import ProviderError
from pytest_claw.evidence.events import (
    AnswerGiven,
    ConversationOpened,
    MessageAdded,
    ModelBilled,
    ModelReplied,
    NoteAdded,
)
from pytest_claw.evidence.trace import Message
from pytest_claw.models.replies.reply import (
    ContextOverflow,
    ImagesRefused,
    ModelStop,
    Reply,
    ToolRequest,
    no_room,
)
from pytest_claw.trial.runtime import Stopped, TrialRuntime, result_text

MAX_CONTINUATIONS = 2
_FEWER_PICTURES = "The model refused a request with pictures, so notes stood in for some of them."
_GO_ON = "Your reply was cut off at the output limit. Continue from where it ended."


def builtin_agent(runtime: TrialRuntime) -> str:
    return take_turns(runtime, lambda: _run_session(runtime))


def _run_session(runtime: TrialRuntime) -> str:
    system = {"role": "system", "content": system_prompt(runtime)}
    runtime.record(ConversationOpened([system, opening_message(runtime)]))
    assert runtime.model is not None
    window = ImageWindow(runtime.images, blind=runtime.model.supports_vision() is False)
    cut_off: list[str] = []
    window.opening += len(_history(runtime))
    while runtime.trace.turns < runtime.task.limits.turns:
        reply = _ask_model(runtime, window)
        text = "".join(cut_off) + reply.text
        if text.strip():
            runtime.record(AnswerGiven(text))
        may_answer = runtime.user or runtime.turns.follow_up
        is_last = not (reply.tool_calls or reply.finish_reason == "length" or may_answer)
        if is_last and runtime.clock.left() > 0:
            # The trial is whole and paid for, even if the run was stopped during this call.
            return runtime.trace.answer
        runtime.check()
        if reply.tool_calls:
            _run_tools(runtime, reply.tool_calls)
        elif reply.finish_reason == "length":
            if len(cut_off) == MAX_CONTINUATIONS:
                raise Stopped("output_limit")
            cut_off.append(reply.text)
            runtime.record(MessageAdded({"role": "user", "content": _GO_ON}))
            continue
        elif (user_reply := runtime.ask_user(text)) is not None:
            runtime.record(MessageAdded({"role": "user", "content": user_reply}))
        else:
            return runtime.trace.answer
        cut_off.clear()
    raise Stopped("turn_limit")


def _ask_model(runtime: TrialRuntime, window: ImageWindow) -> Reply:
    runtime.check()
    with runtime.clock.paused():
        reply = _complete(runtime, window)
    runtime.record(ModelBilled("agent", reply.usage), ModelReplied(reply.message))
    return reply


def _complete(runtime: TrialRuntime, window: ImageWindow) -> Reply:
    """Where the pictures may be why the model cannot go on, it is asked again with fewer."""
    assert runtime.model is not None
    tools = [spec.schema for spec in runtime.tools.values()]
    while True:
        messages = window.request(_session_messages(runtime))
        try:
            return runtime.model_calls.complete("agent", runtime.model, messages, tools=tools)
        except ModelStop as stop:
            runtime.record(ModelBilled("agent", stop.usage))
            if isinstance(stop, ContextOverflow) and not (window.shown or runtime.trace.turns):
                raise no_room(str(stop)) from None
            if not window.shown or not isinstance(stop, ContextOverflow | ImagesRefused):
                raise Stopped(stop.stop_reason) from stop
            if isinstance(stop, ImagesRefused) and not _can_see(runtime):
                window.blind = True
            else:
                window.shrink()
            runtime.record(NoteAdded(_FEWER_PICTURES))


def _session_messages(runtime: TrialRuntime) -> list[Message]:
    trace = runtime.trace
    start = next(each.start for each in trace.exchanges if each.session == runtime.turns.session)
    system, *rest = trace.messages[start:]
    return [system, *_history(runtime), *rest]


def _history(runtime: TrialRuntime) -> list[Message]:
    return runtime.task.history if runtime.turns.session == 1 else []


def _can_see(runtime: TrialRuntime) -> bool:
    """Asks with a picture of our own, so that no picture of the agent's can error its trial."""
    assert runtime.model is not None
    try:
        reply = runtime.model_calls.complete("agent", runtime.model, sight_test())
        runtime.record(ModelBilled("agent", reply.usage))
    except ImagesRefused as refusal:
        if runtime.task.vision:
            advice = "Give it `vision: false` in claw.yaml, which skips such tasks."
            raise ProviderError(f"This task needs vision, but {refusal} {advice}") from None
        return False
    except ModelStop as stop:
        runtime.record(ModelBilled("agent", stop.usage))
    return True


def _run_tools(runtime: TrialRuntime, requests: list[ToolRequest]) -> None:
    with_pictures = []
    for request in requests:
        if request.args is None:
            written = request.raw_arguments
            call = runtime.reject_call(
                request.name, written, {"raw_arguments": written}, request.id
            )
        else:
            call = runtime.call_tool(request.name, request.args, request.id)
        text = result_text(call, runtime.loaded.wording.shows_status)
        if len(text) > (limit := runtime.task.limits.result_characters):
            text = f"{text[:limit]}\n[cut: the result has {len(text)} characters]"
        runtime.record(MessageAdded({"role": "tool", "tool_call_id": request.id, "content": text}))
        if call.images:
            with_pictures.append(call)
    if with_pictures:
        runtime.record(MessageAdded(pictures_message(with_pictures)))
