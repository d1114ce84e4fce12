"""What the hard tasks cost with and without prompt caching: python -m benchmarks.prompt_cache

A fake that caches and bills as Anthropic does makes the calls of each task's solution, one a turn.
It plays one trial of each, since repeats of a script would share far more of the cache than a
model's trials do. Prices are litellm's for Claude Opus 4.6. Without caching, the same tokens are
billed as plain input.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from pytest_claw.models.transports.litellm_lookup import listed_cost
from tests.support.fake_model import FakeModel
from tests.support.strict_providers import Messages

MODEL = "anthropic/claude-opus-4-6"
LEAST_CACHED = 4096


class Replay(Messages):
    def __init__(self, trace):
        turns = [("", [(call["tool"], call["args"])]) for call in trace["tool_calls"]]
        super().__init__([*turns, (trace["answer"], [])].__getitem__, LEAST_CACHED)

    def _check(self, request):
        """The conformance tests do that, and it is slow on long conversations."""


def traces(work, name, option):
    """Runs each task once, and requires that it passes."""
    options = [option, "--claw-trials=1", "--claw-judge=fixed:1", f"--claw-out={name}"]
    subprocess.run([sys.executable, "-m", "pytest", "tasks", *options], cwd=work, check=True)
    return {
        json.loads(path.read_bytes())["task"]: json.loads(path.with_name("trace.json").read_bytes())
        for path in (work / name).glob("trials/**/result.json")
    }


def copy_hard_tasks(work):
    """Returns their names, by prompt."""
    names = {}
    for path in Path("tasks").glob("*/task.yaml"):
        if (task := yaml.safe_load(path.read_bytes())).get("category") == "hard":
            shutil.copytree(path.parent, work / path.parent)
            names[task["prompt"].strip()] = path.parent.name
    return names


def main(work):
    (work / "pytest.ini").write_text("[pytest]\n")
    names = copy_hard_tasks(work)
    solved = traces(work, "solved", "--claw-agent=solution")
    replays = {prompt: Replay(solved[name]) for prompt, name in names.items()}

    def script(request):
        server.requests.clear()  # They would fill the memory.
        return replays[request["messages"][0]["content"][0]["text"].strip()](request)

    with FakeModel(script) as server:
        alias = {"model": MODEL, "base_url": server.url.removesuffix("/v1")}
        (work / "claw.yaml").write_text(json.dumps({"models": {"opus": alias}}))
        usages = [trace["usage"] for trace in traces(work, "played", "--claw-model=opus").values()]
    total = {name: sum(usage[name] for usage in usages) for name in usages[0]}
    # By the token, since the list may have a higher rate for one prompt of that size.
    plain = total["input_tokens"] * listed_cost(MODEL, {"prompt_tokens": 1})
    plain += total["output_tokens"] * listed_cost(MODEL, {"completion_tokens": 1})
    print(f"{len(usages)} tasks, {total['calls']} calls, {total['input_tokens']:,} input tokens")
    print(f"Without caching: ${plain:.2f}")
    print(f"With caching:    ${total['cost']:.2f}, or {total['cost'] / plain:.1%} of that")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
