"""The built-in loop: ask the model, run its tool calls, and repeat."""

from pytest_claw.agents.env import Env
from pytest_claw.agents.pictures import Album, pictures_message, sight_test
from pytest_claw.agents.prompt import opening_message, system_prompt
from pytest_claw.agents.workbench import Stopped, Workbench, result_text
from pytest_claw.errors import ProviderError
from pytest_claw.media.confined import MissingProgram
from pytest_claw.models.reply import (
    ContextOverflow,
    ImagesRefused,
    ModelStop,
    Reply,
    ToolRequest,
    no_room,
)

MAX_CONTINUATIONS = 2
_FEWER_PICTURES = "The model refused a request with pictures, so notes stood in for some of them."
_GO_ON = "Your reply was cut off at the output limit. Continue from where it ended."


def builtin_agent(env: Env) -> str:
    bench = env.bench
    bench.trace.messages[:] = [
        {"role": "system", "content": system_prompt(bench)},
        opening_message(bench),
    ]
    assert bench.model is not None
    album = Album(bench.images, blind=bench.model.supports_vision() is False)
    cut_off: list[str] = []
    for _ in range(bench.task.limits.turns):
        reply = _ask_model(bench, album)
        text = "".join(cut_off) + reply.text
        if text.strip():
            bench.trace.answer = text
        is_last = not (reply.tool_calls or reply.finish_reason == "length" or bench.user)
        if is_last and bench.clock.left() > 0:
            # The trial is whole and paid for, even if the run was stopped during this call.
            return bench.trace.answer
        bench.check()
        if reply.tool_calls:
            _run_tools(bench, reply.tool_calls)
        elif reply.finish_reason == "length":
            if len(cut_off) == MAX_CONTINUATIONS:
                raise Stopped("output_limit")
            cut_off.append(reply.text)
            bench.record({"role": "user", "content": _GO_ON})
            continue
        elif (user_reply := bench.ask(text)) is not None:
            bench.record({"role": "user", "content": user_reply})
        else:
            return bench.trace.answer
        cut_off.clear()
    raise Stopped("turn_limit")


def _ask_model(bench: Workbench, album: Album) -> Reply:
    bench.check()
    # Only the attempt that succeeded is the agent's time; queueing and back-off are not.
    with bench.clock.paused():
        reply = _complete(bench, album)
    bench.trace.turns += 1
    bench.trace.usage += reply.usage
    bench.record(reply.message)
    bench.clock.charge(reply.seconds)
    return reply


def _complete(bench: Workbench, album: Album) -> Reply:
    """Where the pictures may be why the model cannot go on, it is asked again with fewer."""
    assert bench.model is not None
    tools = [spec.schema for spec in bench.tools.values()]
    while True:
        messages = album.request(bench.trace.messages)
        try:
            return bench.model.complete(messages, tools=tools, time_scale=bench.time_scale)
        except ModelStop as stop:
            bench.trace.usage += stop.usage
            if isinstance(stop, ContextOverflow) and not (album.shown or bench.trace.turns):
                raise no_room(str(stop)) from None
            if not album.shown or not isinstance(stop, ContextOverflow | ImagesRefused):
                raise Stopped(stop.stop_reason) from stop
            if isinstance(stop, ImagesRefused) and not _can_see(bench):
                album.blind = True
            else:
                album.shrink()
            _note(bench, _FEWER_PICTURES)


def _note(bench: Workbench, text: str) -> None:
    if text not in bench.trace.notes:
        bench.trace.notes.append(text)


def _can_see(bench: Workbench) -> bool:
    """Tried with a picture of our own, so that none of the agent's can error its trial."""
    assert bench.model is not None
    try:
        bench.trace.usage += bench.model.complete(sight_test(), time_scale=bench.time_scale).usage
    except ImagesRefused as refusal:
        if bench.task.vision:
            advice = "Give it `vision: false` in claw.yaml, which skips such tasks."
            raise ProviderError(f"This task needs vision, but {refusal} {advice}") from None
        return False
    except ModelStop as stop:
        bench.trace.usage += stop.usage
    return True


def _run_tools(bench: Workbench, requests: list[ToolRequest]) -> None:
    with_pictures = []
    for request in requests:
        if request.args is None:
            written = request.raw_arguments
            call = bench.turn_away(request.name, written, {"raw_arguments": written}, request.id)
        else:
            call = bench.use(request.name, request.args, request.id)
        text = result_text(call)
        if len(text) > (limit := bench.task.limits.result_characters):
            text = f"{text[:limit]}\n[cut: the result has {len(text)} characters]"
        bench.record({"role": "tool", "tool_call_id": request.id, "content": text})
        if call.status == MissingProgram.status and call.tool not in bench.gateway.tools:
            _note(bench, f"{call.tool} failed for lack of a program. Add it to `requires`.")
        if call.images:
            with_pictures.append(call)
    if with_pictures:
        bench.record(pictures_message(with_pictures))
