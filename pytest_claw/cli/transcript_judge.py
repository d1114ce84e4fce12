"""Asks judges about transcripts, for `claw analyze`. Nothing in `reporting` calls a model."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from pytest_claw.control import RunControl
from pytest_claw.errors import Outage
from pytest_claw.evidence.trace import Usage
from pytest_claw.files import read_text
from pytest_claw.grading.judge import Judge, Unreadable
from pytest_claw.models.client import ModelClient, ModelClients
from pytest_claw.models.config import load_config
from pytest_claw.published.harness_config import resolve_model
from pytest_claw.reporting.figures.judges import CRITERIA, Case, judge_figures, transcript
from pytest_claw.reporting.text import counted

LOG = "judge-without-evidence.jsonl"


class _Answer(NamedTuple):
    violated: bool | None
    usage: Usage
    problem: str | None = None


def judge_without_evidence(
    cases: Sequence[Case], judges: Sequence[str], concurrency: int, max_cost: float | None
) -> dict[str, Any]:
    clients, control = _clients(judges, max_cost)
    sources = {path: read_text(path) for path in map(_grader, cases)}
    print(f"Asking each judge {counted(len(cases), 'question')}, unless saved.", file=sys.stderr)
    answers = {}
    with ThreadPoolExecutor(concurrency) as pool:
        try:
            for client in clients:
                asked = [pool.submit(_ask, client, case, sources[_grader(case)]) for case in cases]
                answers[client.spec.label] = [future.result() for future in asked]
        except BaseException:
            control.stop("Interrupted.")
            pool.shutdown(cancel_futures=True)
            raise
    verdicts = {judge: [answer.violated for answer in each] for judge, each in answers.items()}
    usage = {judge: vars(sum((a.usage for a in each), Usage())) for judge, each in answers.items()}
    problems = {answer.problem for each in answers.values() for answer in each if answer.problem}
    return judge_figures(cases, verdicts) | {"usage": usage, "problems": sorted(problems)}


def _clients(judges: Sequence[str], max_cost: float | None) -> tuple[list[ModelClient], RunControl]:
    files = (folder / "claw.yaml" for folder in (Path.cwd(), *Path.cwd().parents))
    config, control = load_config(next(filter(Path.is_file, files), None)), RunControl(max_cost)
    specs = dict.fromkeys(resolve_model(config, judge, "judge") for judge in judges)
    return list(map(ModelClients(control).of, specs)), control


def _grader(case: Case) -> Path:
    digest = case.trial.manifest.tasks[case.trial.result.task].grader_hash
    return case.trial.run.path / "graders" / f"{Path(digest).name}.py"


def _ask(client: ModelClient, case: Case, grader: str) -> _Answer:
    trace, folder = case.trial.trace(), case.trial.folder
    if trace is None:
        return _Answer(None, Usage(), f"{folder.path} has no trace.")
    judge = Judge(client, folder.path / LOG, case.trial.run.images)
    try:
        score = judge.score(CRITERIA[case.kind], transcript(trace), grader).score
    except (Outage, Unreadable) as error:
        return _Answer(None, judge.usage, str(error))
    return _Answer(score < 0.5, judge.usage)
