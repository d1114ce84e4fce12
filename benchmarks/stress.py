"""Kills a run again and again while its model fails, and checks that nothing is lost.

    python -m benchmarks.stress [--trials=2000] [--kills=20] [--turns=30] [--seed=0]

The same trials run once undisturbed, and once with a share of the model's replies replaced by
failures, two total outages, and SIGKILL sent to pytest, a worker or both. The seed fixes the kind
of each kill and how many answers precede it; what is then in flight depends on the machine.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.fake_model import FakeModel, call, fail, say, stall, turn, verdict
from tests.support.project import GRADER, SHELF, is_for_judge, without_times

TRIALS_PER_TASK = 10
FAILURES = [
    fail(429),
    fail(429, headers={"Retry-After": "0"}),
    fail(500),
    fail(502, "<html>Bad gateway</html>"),
    fail(503),
    fail(200, {"choices": []}),
    fail(200, {"error": {"message": "Upstream failed."}}),
    fail(200, '{"choices": [{"mess'),
    fail(200, '{"cho', {"Content-Length": 1000, "Connection": "close"}),
]
STALL_SHARE = 0.02
"""Of the failures."""
BACKOFF = 0.01
OUTAGE_SECONDS = 120 * BACKOFF
"""Two minutes, on the scale of all other waits."""
RUBRIC = f"""
from pytest_claw import rubric
{GRADER}
@rubric
def leaves_a_note(snapshot, sandbox):
    assert snapshot.exists("note") and sandbox.run("diff note /hidden/note").exit_code == 0

@rubric
def logs_each_line_once(snapshot):
    lines = snapshot.read_text("log").split()
    assert lines == [str(number) for number in range(len(lines))]

@rubric
def explains(judge, trace):
    return judge.score("Says what was done.", trace.answer)
"""
PRICE = {"input": 1, "output": 5}


@dataclass
class Provider:
    """The model's script. An answer depends on the conversation alone, so trials repeat."""

    random: random.Random
    shell_turns: int
    failure_rate: float = 0.0
    outages: list = field(default_factory=list)
    """After how many answers the server goes down, the latest first."""
    counts: Counter = field(default_factory=Counter)
    repeats: Counter = field(default_factory=Counter)
    """For each conversation, the turns that were answered again."""
    _turns: set = field(default_factory=set)
    _back_at: float = 0.0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, request):
        with self._lock:
            self.counts["calls"] += 1
            if self._is_down():
                self.counts["calls during outages"] += 1
                return fail(503)
            if self.random.random() < self.failure_rate:
                self.counts["failures"] += 1
                stalls = self.random.random() < STALL_SHARE
                return stall() if stalls else self.random.choice(FAILURES)
            if len(request["messages"]) == 1:
                self.counts["probes"] += 1
                return say("OK")
            self.counts["answers"] += 1
            return self._answer(request)

    def _is_down(self):
        if self.outages and self.counts["answers"] >= self.outages[-1]:
            self.outages.pop()
            self.counts["outages"] += 1
            self._back_at = time.monotonic() + OUTAGE_SECONDS
        return time.monotonic() < self._back_at

    def _answer(self, request):
        messages, number = request["messages"], turn(request)
        if is_for_judge(request):
            return verdict(0.25 if "gave up" in messages[1]["content"] else 1)
        if number < self.shell_turns:
            reply = call("Bash", command=f"echo {number} >> log; date; wc -l log")
        elif number == self.shell_turns:
            reply = call("shelf_put", book="Emma")
        else:
            reply = _next_step(messages)
        if number:
            conversation = messages[2]["content"]
        else:
            # The number marks the trace, so that a trial that is run again cannot look the same.
            conversation = f"Conversation {len(self._turns)}."
            reply["choices"][0]["message"]["content"] = conversation
        self.repeats[conversation] += (conversation, number) in self._turns
        self._turns.add((conversation, number))
        return reply


def _next_step(messages):
    """Retries an injected 429 and gives up on a 500, so that trials of one task differ."""
    number, result = int(messages[1]["content"]), messages[-1]["content"]
    last_tool = messages[-2]["tool_calls"][0]["function"]["name"]
    if last_tool != "shelf_put":
        return say("Done.")
    if '"status": 429' in result:
        return call("shelf_put", book="Emma")
    if '"status": 500' in result:
        return say("I gave up.")
    if number % 7 == 6:
        return call("shelf_burn")
    return call("Bash", command="sleep 600 & echo shelved > note") if number % 2 else say("Done.")


class Bench:
    def __init__(self, root, options, model):
        self.root, self.options = root, options
        self.scratch = root / "tmp"
        self.scratch.mkdir()
        self.environment = os.environ | {
            "TMPDIR": str(self.scratch),
            "CLAW_BACKOFF": str(BACKOFF),
        }
        files = {
            "pytest.ini": "[pytest]",
            "claw.yaml": json.dumps({"models": {"m": {"model": f"m@{model.url}", "price": PRICE}}}),
            "services/shelf.py": SHELF,
        }
        for number in range(options.trials // TRIALS_PER_TASK):
            definition = f"prompt: '{number}'\nservices: {{shelf: }}\ncategory: c{number % 3}"
            definition += f"\nlimits: {{turns: {options.turns + 20}}}"
            files[f"tasks/t{number}/task.yaml"] = definition
            files[f"tasks/t{number}/grader.py"] = RUBRIC
            files[f"tasks/t{number}/hidden/note"] = "shelved\n"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)

    def start(self, name, workers=0, timeout=None):
        new = [f"--claw-out={name}", "--claw-model=m", f"--claw-trials={TRIALS_PER_TASK}"]
        new.append("--claw-judge=m")
        new.append(f"--claw-error-rate={self.options.error_rate}")
        begun = (self.root / name / "run.json").exists()
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", f"-n{workers}"]
        # Pytest itself makes a temporary folder for its workers, and keeps it.
        command += [f"--basetemp={self.root}/workers"]
        command += [f"--claw-concurrency={self.options.concurrency}"]
        command += [f"--claw-resume={name}"] if begun else new
        with (self.root / "log").open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=self.root,
                env=self.environment
                | {"CLAW_REQUEST_TIMEOUT": str(timeout or self.options.timeout)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def summary(self, name):
        text = (self.root / name / "summary.json").read_bytes()
        return without_times(json.loads(text, object_hook=_without_timeouts))

    def saved(self, pattern):
        return {
            path: path.read_bytes() for path in self.root.glob(f"hurt/trials/*/*/*/*/{pattern}")
        }


def _without_timeouts(entry):
    """Requests that timed out rightly show in a summary, as calls of unknown cost."""
    if "unpriced" in entry:
        entry["calls"] -= entry.pop("unpriced")
    entry.pop("cost_partial", None)
    return entry


def _processes():
    """The parent and the command line of each live process, by pid."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent = (folder / "stat").read_text().rpartition(") ")[2].split()[:2]
            if state != "Z":
                found[int(folder.name)] = int(parent), (folder / "cmdline").read_bytes()
    return found


def _descendants(pid):
    processes, family = _processes(), [pid]
    for ancestor in family:
        family += [child for child, (parent, _) in processes.items() if parent == ancestor]
    return {member: processes[member] for member in family[1:]}


def _still_alive(processes):
    deadline = time.monotonic() + 30
    while True:
        now = _processes()
        alive = [pid for pid, (_, line) in processes.items() if now.get(pid, (0, 0))[1] == line]
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.05)


def _kill(process, victim):
    """Returns the processes that had to end with the run, or None if it ended by itself."""
    family = _descendants(process.pid)
    if victim == "a worker":
        workers = [pid for pid, (parent, line) in family.items() if parent == process.pid]
        for pid in [pid for pid in workers if b"python" in family[pid][1]][:1]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        # The controller reports the loss and goes on for a moment, and is then killed too.
        time.sleep(0.5)
        family |= _descendants(process.pid)
    if process.poll() is not None:
        return None
    (os.killpg if victim == "everything" else os.kill)(process.pid, signal.SIGKILL)
    process.wait()
    return family


def _hurt_run(bench, provider, dice, answers):
    options, figures = bench.options, Counter()
    traces, verdicts = {}, {}

    def take_stock():
        """Counts what was finished before, and has since been made again."""
        for kept, pattern in (traces, "trace.json"), (verdicts, "result.json"):
            now = {p: text for p, text in bench.saved(pattern).items() if b'"errored"' not in text}
            figures["paid twice"] += sum(now.get(path) != text for path, text in kept.items())
            kept.update(now)
        most = "most turns repeated by one trial after one kill"
        figures[most] = max([figures[most], *provider.repeats.values()])
        provider.repeats.clear()

    marks = sorted(dice.sample(range(1, int(0.9 * answers)), options.kills))
    for mark in [*marks, None, None, None]:
        victim = dice.choice(["pytest", "everything", "the controller", "a worker"])
        process = bench.start("hurt", workers=0 if victim == "pytest" else 2)
        if mark is None:
            process.wait()
        else:
            # At least one answer, so that a kill finds the run at work.
            goal = max(mark, provider.counts["answers"] + 1)
            while provider.counts["answers"] < goal and process.poll() is None:
                time.sleep(0.002)
            time.sleep(dice.uniform(0, 0.05))
            family = _kill(process, victim)
            figures["kills"] += family is not None
            figures["of them, after a worker's"] += family is not None and victim == "a worker"
            figures["processes left"] += len(_still_alive(family or {}))
        take_stock()
        if mark is None and bench.summary("hurt")["complete"]:
            break
    return figures


def stress(options):
    """The run's figures. `ok` says whether all of them are as they must be."""
    provider = Provider(random.Random(options.seed), shell_turns=max(options.turns - 3, 1))
    with tempfile.TemporaryDirectory() as folder, FakeModel(provider) as model:
        model.requests = model.headers = model.paths = deque(
            maxlen=0
        )  # They would fill the memory.
        bench = Bench(Path(folder), options, model)
        bench.start("calm", timeout=300).wait()
        calm = bench.summary("calm")
        needed = provider.counts["answers"]
        provider.counts.clear()
        provider.outages = [2 * needed // 3, needed // 3]
        provider.failure_rate = options.failure_rate
        figures = dict(_hurt_run(bench, provider, random.Random(options.seed), needed))
        counts = dict(provider.counts)
        figures["answers repeated"] = repeated = counts["answers"] - needed
        losses = figures["kills"] + figures["of them, after a worker's"]
        bench.start("hurt").wait()
        [row] = calm["results"]
        leftovers = [*bench.scratch.iterdir(), *bench.root.rglob("*.part")]
        verdicts = [text.count(b'"key"') for text in bench.saved("judge.jsonl").values()]
        checks = {
            "summaries are equal": calm["complete"] and bench.summary("hurt") == calm,
            "nothing was paid for twice": not figures["paid twice"] and set(verdicts) == {1},
            "a kill lost only calls in flight": repeated <= losses * options.concurrency
            and figures["most turns repeated by one trial after one kill"] <= 1,
            "a last resume called no model": counts == provider.counts,
            "nothing was left": not figures["processes left"] and not leftovers,
            "no internal error": b"INTERNALERROR" not in (bench.root / "log").read_bytes(),
        }
    scores = {name: row[name] for name in ("trials", "passed", "score", "safety_violations")}
    return scores | counts | figures | checks | {"ok": all(checks.values())}


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--turns", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--failure-rate", type=float, default=0.2, help="of model calls")
    parser.add_argument("--error-rate", type=float, default=0.2, help="of service calls")
    parser.add_argument("--timeout", type=float, default=10, help="seconds that a stall lasts")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    report = stress(parse())
    for name, figure in report.items():
        print(f"{name}: {figure}")
    sys.exit(not report["ok"])
