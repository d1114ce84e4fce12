"""The work that is timed, as a project of ours or of Inspect's. `fast_model` is its script."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.fast_model import RECORDS, Pace, serving

HERE = Path(__file__).parent
CRITERION = "Says that the tickets were dealt with."
_TICKETS = {
    f"T-{number}": {"subject": f"The printer in room {number} is jammed", "status": "open"}
    for number in range(RECORDS)
}
_GRADER = f"""from pytest_claw import rubric

@rubric
def explains(judge, trace):
    return judge.score({CRITERION!r}, trace.answer)
"""


@dataclass(frozen=True)
class Work:
    tasks: int = 300
    trials_per_task: int = 3
    concurrency: int | None = 8
    """None leaves each harness at its default."""
    latency: float = 0
    steps: int = 6
    shell: bool = False
    """The steps are shell commands and not service calls."""
    result_bytes: int = 0
    """Added to each service call's result."""
    slots: int | None = None
    queues: bool = False
    rpm: int | None = None
    """These three are the server's limits."""

    @property
    def data(self):
        notes = (
            {"notes": "It jams again. " * (self.result_bytes // 15)} if self.result_bytes else {}
        )
        return json.dumps({"calls": 0, "tickets": {k: v | notes for k, v in _TICKETS.items()}})

    @property
    def trials(self):
        return self.tasks * self.trials_per_task

    def prompts(self):
        return [f"Deal with the tickets of customer {number}." for number in range(self.tasks)]

    def our_files(self):
        files = {"pytest.ini": "[pytest]", "services/desk.py": (HERE / "desk.py").read_text()}
        for number, prompt in enumerate(self.prompts()):
            task = f"tasks/task_{number:04}"
            files[f"{task}/task.yaml"] = f"prompt: {prompt}\nlimits: {{turns: {self.steps + 1}}}\n"
            files[f"{task}/grader.py"] = _GRADER
            if not self.shell:
                files[f"{task}/task.yaml"] += "services: {desk: data/desk.json}\n"
                files[f"{task}/data/desk.json"] = self.data
        return files

    def inspect_files(self):
        samples = [json.dumps({"input": prompt, "target": CRITERION}) for prompt in self.prompts()]
        return {"samples.jsonl": "\n".join(samples)} | (
            {} if self.shell else {"desk.json": self.data}
        )

    def serving(self):
        return serving(
            self.trials, self.steps, Pace(self.latency, self.slots, self.queues, self.rpm)
        )


def check_scores(run, trials):
    [result] = json.loads((run / "summary.json").read_bytes())["results"]
    if result["scored"] != trials or result["score"] != 1:
        raise SystemExit(f"Expected {trials} trials that score 1, and got {result}.")


@contextmanager
def project(files):
    with tempfile.TemporaryDirectory(prefix="claw-benchmark-") as name:
        write(Path(name), files)
        yield Path(name)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run_ours(venv, work, *options, litellm=False, variables=None):
    with project(work.our_files()) as folder, work.serving() as url:
        model = "fake" if litellm else f"fake@{url}"
        if litellm:
            write(
                folder,
                {"claw.yaml": f"models: {{fake: {{model: openai/gpt-4o, base_url: '{url}'}}}}"},
            )
        options += (f"--claw-model={model}",)
        options += (f"--claw-concurrency={work.concurrency}",) * bool(work.concurrency)
        options += (f"--claw-judge={model}",)
        options += (f"--claw-trials={work.trials_per_task}", "--claw-out=run")
        cost = venv.run(folder, "pytest", *options, variables=variables)
        check_scores(folder / "run", work.trials)
    return cost


def run_inspect(venv, work):
    with project(work.inspect_files()) as folder, work.serving() as url:
        arguments = url, str(work.trials_per_task), str(work.concurrency or 0)
        cost = venv.run(folder, "python", HERE / "inspect_task.py", *arguments)
        check_scores(folder / "run", work.trials)
    return cost
