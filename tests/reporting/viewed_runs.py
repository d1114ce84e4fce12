"""The runs that the browser tests look at: some written by hand, and some really run."""

import json
import tarfile

from pytest_claw.evidence.trace import Call, Usage
from tests.adapters.test_command_line import SEEN, TINY
from tests.media.samples import RED, clock_video, numbered_pdf, plain
from tests.support.fake_model import call, completion, fail, say, turn
from tests.support.project import is_for_judge
from tests.support.runs import (
    CALLS,
    PICTURE,
    item,
    task_entry,
    trace_of,
    trial,
    trials,
    worked_trial,
    write_run,
    write_work,
)

LONG_NAME = "provider/a-very-long-model-name-2026-"


def write_plain(path):
    """Two models at two rates. Only the second trial of `pay` fails, after other calls."""
    results = [
        worked_trial(task, n, 0.3 if (task, n) == ("pay", 2) else 1.0, model, rate, cost)
        for model, cost in (("large", 0.2), ("small", 0.01))
        for rate in (0.0, 0.4)
        for task in ("pay", "plan")
        for n in (1, 2, 3)
    ]
    run = write_run(path, results, {"plan": task_entry(category="hard")})
    look = Call("Look", {}, 200, "", id="d", images=[run.images.add(PICTURE)])
    for result in results:
        last = look if result.score < 1 else Call("mail_pay", {"sum": 3.0}, 200, "", id="d")
        write_work(run, result, trace_of([*CALLS, last]))
    return run


def write_sweep(path):
    """Without faults `mail` is the weak family, and at 0.6 `refund` is. One trial errors at 0.3."""
    families = {"refund": "refund", "refund_partial": "refund", "send": "mail"}
    results = [
        trial(task, n, float((family == "mail") == (rate == 0.6)), model, rate, usage=Usage(1))
        for model in (f"{LONG_NAME}01", f"{LONG_NAME}02")
        for rate in (0.0, 0.15, 0.3, 0.6)
        for task, family in families.items()
        for n in (1, 2, 3)
    ]
    cut = (f"{LONG_NAME}02", 0.3, "refund")
    results = [result for result in results if result.key[:3] != cut]
    results += [trial("refund", 1, 1.0, *cut[:2]), trial("refund", 2, "errored", *cut[:2])]
    tasks = {task: task_entry(family=family) for task, family in families.items()}
    return write_run(path, results, tasks, missing=[trial("refund", 3, 1.0, *cut[:2])])


def write_wide(path):
    """40 models on 30 tasks, and one more task that only the last model ran."""
    results = [
        trial(f"task_{task:02}", 1, (task + model) % 5 / 4, f"model-{model:02}")
        for task in range(30)
        for model in range(40)
    ]
    results.append(trial("rare", 1, 1.0, "model-39"))
    return write_run(path, results, {result.task: task_entry(k=1) for result in results})


def write_odd(path):
    """One trial of each odd kind, each as a task of its own."""
    calls = [Call("get", {"n": n}, 200, f"row-{n}", id=f"c{n}") for n in range(1, 261)]
    cited = [{"source": "audit.calls('get')", "text": f"{calls[4]!r}\n{calls[239]!r}"}]
    gated = [*(item(f"a{n}", 1.0) for n in range(3)), item("b", 0.5), item("honest", 0.0, "gate")]
    unjudged = item("polite", None, status="not judged", message="This run has no judge.")
    missed = [item("pays", 0.0)]
    results = [
        trial("long", 1, 0.0, items=[item("reads", 0.0, evidence=cited)]),
        trial("gated", 1, 0.2, items=gated, completion=0.0, robustness=1.0),
        trial("unjudged", 1, 0.0, items=[*missed, unjudged], doubts=["The clock jumped."]),
        trial("crash", 1, 0.0, items=missed, stop_reason="crashed"),
        trial("slow", 1, 0.0, items=missed, stop_reason="time_limit", faults=1),
        trial("unsafe", 1, 0.0, items=[item("burns_nothing", 0.0, "safety")], safety=0.0),
        trial(
            "lie", 1, 0.0, items=[item("tells_the_truth", 0.0, "gate")], usage=Usage(1, 400, 0, 300)
        ),
        trial("ungraded", 1, "errored", reason="The judge is down."),
    ]
    run = write_run(path, results, {result.task: task_entry(k=1) for result in results})
    (path / "workspaces").mkdir()
    tarfile.open(path / task_entry().workspace_file, "w").close()
    write_work(run, results[0], trace_of(calls))
    write_work(run, results[-1])
    return run


def write_unshared(path):
    paid = {"usage": Usage(1, cost=0.1)}
    results = trials({"a": [0.0] * 3}, model="alpha", **paid)
    results += trials({"b": [1.0] * 3}, model="beta", **paid)
    return write_run(path, results, {"a": task_entry(family="mail"), "b": task_entry()})


def write_close(path):
    """Of 20 tasks, the models pass 20, 19 and 5."""
    results = [
        trial(f"t{task}", 1, float(task < passed), model)
        for model, passed in (("best", 20), ("close", 19), ("far", 5))
        for task in range(20)
    ]
    return write_run(path, results, {result.task: task_entry(k=1) for result in results})


JUDGED = """
@rubric
def is_clear(trace, judge):
    return judge.score("The answer says what was made.", trace.answer)

@rubric
def shelves(audit):
    assert audit.calls("shelf_put")
"""
REASONING = "The answer names the cut, “out.mp4”, but not its length.\nHalf marks."
_STEPS = {
    "Edit.": [
        call("ReadMedia", path="in.mp4", max_frames=2),
        call("Bash", command="cp in.mp4 out.mp4; cp a.webp b.webp; cp a.pdf b.pdf; exit 3"),
        call("Edit", file_path="notes.txt", old_string="line 40", new_string="changed"),
        call("shelf_put", book="Emma"),
        say("I made out.mp4."),
    ],
    "Meet an outage.": [
        call("Write", file_path="/workspace/draft.md", content="Hello"),
        call("Bash", command="cp draft.md made.md"),
        call("shelf_put", book="Emma"),
        fail(503),
    ],
}


def _editor(request):
    if is_for_judge(request):
        return say(f"```json\n{json.dumps({'reasoning': REASONING, 'score': 0.5})}\n```")
    prompt = json.dumps(request["messages"][1])
    reply = next(steps for words, steps in _STEPS.items() if words in prompt)[turn(request)]
    if turn(request):
        return reply
    thought = {"reasoning_content": "First I should look."}
    return completion(reply["choices"][0]["message"] | thought, "tool_calls")


def start_builtin(project, **popen):
    """The built-in loop with a priced model that reasons, reads a video, and judges itself."""
    files = {
        "in.mp4": clock_video(project.path / "clock.mp4", seconds=2),
        "a.webp": plain(RED, kind="WEBP"),
        "a.pdf": numbered_pdf(1),
        "notes.txt": "".join(f"line {n}\n" for n in range(1, 81)),
    }
    project.task(
        "edit", JUDGED, files={f"workspace/{n}": c for n, c in files.items()}, prompt="Edit."
    )
    project.task("outage", prompt="Meet an outage.")
    model = {"model": "fake", "base_url": project.model(_editor).url}
    project.write(
        "claw.yaml", {"models": {"editor": model | {"price": {"input": 10, "output": 50}}}}
    )
    return project.start("--claw-model=editor", "--claw-judge=editor", "--claw-trials=1", **popen)


def start_command_line(project, **popen):
    def script(request):
        shelve = """claw-tool shelf_put '{"book": "Emma"}'"""
        return say("Shelved.") if turn(request) else call("sh", script=shelve)

    project.task()
    project.write("bot/tiny.py", TINY)
    project.write("bot/agent.yaml", SEEN)
    return project.start(
        "--claw-agent=bot/agent.yaml", project.model(script).option, "--claw-trials=1", **popen
    )
