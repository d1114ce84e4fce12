"""Peak memory with a provider's model: the README's command, and one long trial.

python -m benchmarks.hosted_memory [CHECKOUT [TASKS_FROM]]

CHECKOUT, by default this one, has pytest-claw installed in its .venv. TASKS_FROM is the checkout
whose tasks are run, so that two versions can be given the same.
"""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.installs import PROJECT, Venv
from benchmarks.measuring import described, load, machine
from benchmarks.workload import Work, project, run_ours
from tests.support.fake_model import FakeModel, call, events, say, turn, verdict

STEPS = 3
LONG = Work(tasks=1, trials_per_task=1, steps=199, result_bytes=25_000)


def provider(request):
    """OpenAI, whose agent lists its files a few times and gives up."""
    if "input" in request:
        return _response(request)
    if not request.get("tools"):
        return verdict(0) if "response_format" in request else say("[DONE]")
    return call("Bash", command="ls") if turn(request) < STEPS else say("I cannot do this.")


def _response(request):
    step = sum(item.get("type") == "function_call" for item in request["input"])
    text = {"type": "output_text", "text": "I cannot do this.", "annotations": []}
    item = {"type": "message", "role": "assistant", "content": [text]}
    if step < STEPS:
        item = {"type": "function_call", "call_id": f"call_{step}", "name": "Bash"}
        item["arguments"] = '{"command": "ls"}'
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": request["model"]}
    response["output"] = [item | {"id": f"item_{step}", "status": "completed"}]
    response["usage"] = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    response["status"] = "completed"
    streams = request.get("stream")
    return events([{"type": "response.completed", "response": response}]) if streams else response


def headline(checkout, venv):
    with project({"pytest.ini": "[pytest]"}) as folder, FakeModel(provider) as server:
        for name in ("tasks", "services"):
            shutil.copytree(checkout / name, folder / name)
        variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "not-a-key"}
        options = "--claw-model=gpt-5.4", "-n8", "--claw-judge=gpt-5.4", "--claw-out=run"
        cost = venv.run(folder, "pytest", *options, variables=variables, expect=1)
        [result] = json.loads((folder / "run/summary.json").read_bytes())["results"]
    return f"{result['scored']} trials scored, {len(server.requests)} calls: {described([cost])}"


def main(checkout=PROJECT, tasks_from=None):
    venv, shipped = Venv(Path(checkout).resolve() / ".venv"), Path(tasks_from or checkout)
    print(f"--claw-model=gpt-5.4 -n 8 on the shipped tasks, {headline(shipped, venv)}")
    print(f"200 turns with 25 kB results: {described([run_ours(venv, LONG, litellm=True)])}")
    print(f"{machine()}. Load: {load()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
