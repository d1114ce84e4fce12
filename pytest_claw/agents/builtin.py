"""The built-in loop: ask the model, run its tool calls, and repeat."""

from pytest_claw.agents.env import Env
from pytest_claw.agents.prompt import opening_message, system_prompt
from pytest_claw.agents.workbench import Stopped, Workbench, result_text
from pytest_claw.evidence.trace import Call
from pytest_claw.models.reply import ModelStop, Reply, ToolRequest

MAX_CONTINUATIONS = 2
MAX_RESULT_CHARACTERS = 100_000
_GO_ON = "Your reply was cut off at the output limit. Continue from where it ended."


def builtin_agent(env: Env) -> str:
    bench = env.bench
    bench.trace.messages[:] = [
        {"role": "system", "content": system_prompt(bench)},
        opening_message(bench),
    ]
    cut_off: list[str] = []
    for _ in range(bench.task.limits.turns):
        reply = _ask_model(bench)
        text = "".join(cut_off) + reply.text
        if text.strip():
            bench.trace.answer = text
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


def _ask_model(bench: Workbench) -> Reply:
    assert bench.model is not None
    bench.check()
    tools = [spec.schema for spec in bench.tools.values()]
    # Only the attempt that succeeded is the agent's time; queueing and back-off are not.
    with bench.clock.paused():
        try:
            reply = bench.model.complete(
                bench.trace.messages, tools=tools, time_scale=bench.time_scale
            )
        except ModelStop as stop:
            bench.trace.usage += stop.usage
            raise Stopped(stop.stop_reason) from stop
    bench.trace.turns += 1
    bench.trace.usage += reply.usage
    bench.record(reply.message)
    bench.clock.charge(reply.seconds)
    return reply


def _run_tools(bench: Workbench, requests: list[ToolRequest]) -> None:
    for request in requests:
        if request.args is None:
            problem = {"error": "The arguments were not a JSON object, so the tool did not run."}
            written = {"raw_arguments": request.raw_arguments}
            call = Call(request.name, written, 400, problem, id=request.id)
            bench.trace.tool_calls.append(call)
        else:
            call = bench.use(request.name, request.args, request.id)
        text = result_text(call)
        if len(text) > MAX_RESULT_CHARACTERS:
            text = f"{text[:MAX_RESULT_CHARACTERS]}\n[cut: the result has {len(text)} characters]"
        bench.record({"role": "tool", "tool_call_id": request.id, "content": text})
