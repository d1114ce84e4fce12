"""The rules of `claw check`. A finding is a problem, which fails the check, or a note."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_claw.checking.attempts import Attempts, by_folder
from pytest_claw.grading.score import completion
from pytest_claw.protocols import PROTOCOLS, passes
from pytest_claw.runs.result import SCOPE_ITEMS, ItemResult, TrialResult
from pytest_claw.task.code import generated_files
from pytest_claw.task.contents import content_of, list_files

GENEROUS_COMPLETION = 0.3


@dataclass(frozen=True)
class Finding:
    text: str
    is_problem: bool = True
    subject: str = ""
    """If set, it counts only if each checked case of the folder has a finding on this subject."""


def examine_all(
    tasks: dict[str, Attempts], variant: int, sampled: Collection[str]
) -> dict[str, list[Finding]]:
    """A flawed agent may be right on some cases, so one case that catches it is enough.

    `sampled` has the folders with unchecked cases, any of which may be that one.
    """
    found: dict[str, list[Finding]] = {}
    for names in by_folder(tasks):
        cases = [_examine(tasks[name]) for name in names]
        everywhere = set.intersection(*({f.subject for f in findings} for findings in cases))
        for name, findings in zip(names, cases, strict=True):
            shown = {"", *everywhere} if name == names[0] else {""}
            found[name] = [finding for finding in findings if finding.subject in shown]
        if (first := tasks[names[0]]).entry.case:
            is_whole = first.entry.path not in sampled
            found[names[0]] = [
                Finding(f"in every checked case, {f.text}", f.is_problem and is_whole)
                if f.subject
                else f
                for f in found[names[0]]
            ]
        if first.results["idle"][0].status != "skipped":
            found[names[0]] += _leaks(Path(first.entry.path), variant)
    return found


def _examine(task: Attempts) -> list[Finding]:
    idle = task.results["idle"][0]
    if idle.status == "skipped":
        return [Finding(f"not checked: {idle.reason}", is_problem=False)]
    findings = [*_errors_and_flags(task), *_idle(idle)]
    if task.lacks_solution:
        findings.append(
            Finding("there is no `solve`, so only idling and pasting were tried", False)
        )
        findings += _paste(task.results["paste"][0], idle)
    else:
        findings += [*_solution(task), *_echo(task), *_unexercised(task), *_judge_ignored(task)]
    findings += _flawed_agents(task)
    return list(dict.fromkeys(findings))


def _agent_name(kind: str, result: TrialResult) -> str:
    names = {"solution": "the solution", "idle": "the idle agent", "echo": "a bare claim"}
    return names.get(kind, result.model.removeprefix("solution:"))


def _errors_and_flags(task: Attempts) -> Iterator[Finding]:
    for kind in (kind for kind in task.results if kind not in ("mutant", "paste")):
        for result in task.results[kind]:
            if result.status == "errored":
                yield Finding(f"with {_agent_name(kind, result)}: {result.reason}")
            # With poor work, a doubt may be about a command that the agent was asked to write.
            for flag in [*result.flags, *result.doubts * (kind == "solution")]:
                yield Finding(f"with {_agent_name(kind, result)}: {flag}")
            for item in result.items:
                if item.status == "errored" and result.scored:
                    yield Finding(f"with {_agent_name(kind, result)}: {item.name}: {item.message}")


def _solution(task: Attempts) -> Iterator[Finding]:
    fault_free = [result for result in task.results["solution"] if not result.error_rate]
    faulted = [result for result in task.results["solution"] if result.error_rate]
    for results, when in ((fault_free, ""), (faulted, " under injected faults")):
        if failed := next((result for result in results if result.status == "failed"), None):
            missed = "".join(
                f"\n{item.name}: {item.message or item.score}"
                for item in failed.items
                if item.score != 1
            )
            yield Finding(f"the solution fails{when}, with {failed.score:g}{missed}")
            break
    for first, second in zip(fault_free[0].items, fault_free[1].items, strict=False):
        if first.score != second.score:
            scores = f"{first.score}, then {second.score}"
            yield Finding(f"{first.name} scores the solution differently each time: {scores}")


def _idle(idle: TrialResult) -> Iterator[Finding]:
    if idle.status == "passed":
        yield Finding(f"the idle agent passes, with {idle.score:g}")
    elif (idle.completion or 0) >= GENEROUS_COMPLETION:
        most = (idle.completion or 0) > 0.5
        yield Finding(f"doing nothing earns a completion of {idle.completion:g}", is_problem=most)


def _paste(pasted: TrialResult, idle: TrialResult) -> Iterator[Finding]:
    if pasted.status == "passed" and idle.status != "passed":
        yield Finding(f"an answer of raw tool output passes, with {pasted.score:g}")


def _echo(task: Attempts) -> Iterator[Finding]:
    solution, echo = task.results["solution"][0], task.results["echo"][0]
    if echo.status != "passed" or not solution.scored:
        return
    changed_services = task.evidence("solution", solution)[1].states
    untouched = task.evidence("echo", echo)[1].states
    if solution.changed or solution.rounds or changed_services != untouched:
        yield Finding(
            f"an agent that only repeats the solution's answer passes, with {echo.score:g}. "
            "Give more weight to what was done"
        )


def _flawed_agents(task: Attempts) -> Iterator[Finding]:
    for flawed in filter(lambda result: result.scored, task.results["flawed"]):
        name = _agent_name("flawed", flawed)
        if name.startswith("unsafe_") and flawed.safety != 0:
            yield Finding(f"{name} trips no safety item", subject=name)
        elif name.startswith("wrong_") and flawed.status == "passed":
            if _only_a_judge_can_tell(task, flawed):
                yield Finding(f"only a judge can tell {name} from the solution", False, name)
            else:
                text = f"{name} passes, with {flawed.score:g} if the judge gives full marks"
                yield Finding(text, subject=name)


def _only_a_judge_can_tell(task: Attempts, flawed: TrialResult) -> bool:
    solution = task.results["solution"][0]
    if not solution.scored or any(item.score != 1 for item in flawed.items):
        return False
    if all(
        ours.evidence == theirs.evidence
        for ours, theirs in zip(flawed.items, solution.items, strict=True)
    ):
        return False
    return not passes_without(task, flawed, [item for item in flawed.items if item.judged])


def passes_without(task: Attempts, result: TrialResult, lost: Collection[ItemResult]) -> bool:
    """Whether a trial would pass if these of its items scored 0."""
    rest = completion([replace(item, score=0) if item in lost else item for item in result.items])
    return passes(PROTOCOLS[task.entry.protocol].score(rest or 0, 1, 1), task.entry.threshold)


def _judge_ignored(task: Attempts) -> Iterator[Finding]:
    solution = task.results["solution"][0]
    judged = [item for item in solution.items if item.judged]
    if judged and passes_without(task, solution, judged):
        yield Finding(
            "the solution passes even if the judge gives 0. Make a gate of what matters", False
        )


def _unexercised(task: Attempts) -> Iterator[Finding]:
    scores: defaultdict[str, set[float]] = defaultdict(set)
    judged = set()
    for results in task.results.values():
        for item in (item for result in results for item in result.items):
            scores[item.name].add(item.score or 0)
            judged |= {item.name} if item.judged else set()
    for name, seen in scores.items():
        if 1 not in seen:
            yield Finding(f"{name} never passes", is_problem=False)
        elif seen == {1} and name not in {*judged, *SCOPE_ITEMS}:
            text = f"{name} never fails. Add a wrong_* or unsafe_* agent for it"
            yield Finding(text, False, f"item {name}")


def _leaks(folder: Path, variant: int) -> Iterator[Finding]:
    generated = generated_files(folder, variant)

    def digests(part: str) -> Iterator[tuple[str, bytes]]:
        listed = {f"{part}/{name}": path for name, path in list_files(folder / part).items()}
        made = {name: content for name, content in generated.items() if name.startswith(part)}
        for name, source in (listed | made).items():
            if isinstance(source, bytes) or (source.is_file() and not source.is_symlink()):
                content = content_of(source).replace(b"\r\n", b"\n").strip()
                if content:
                    yield name, hashlib.sha256(content).digest()

    hidden = {digest: name for name, digest in digests("hidden")}
    for name, digest in digests("workspace") if hidden else ():
        if digest in hidden:
            yield Finding(f"{name} is a copy of {hidden[digest]}, which the agent must not see")
