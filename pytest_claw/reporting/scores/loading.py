"""The one reader of run folders and score matrices."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.evidence.trace import TraceRecord
from pytest_claw.models.spec import masked_description, without_credentials
from pytest_claw.protocols import PROTOCOLS, passes
from pytest_claw.reporting.scores.cells import Cell
from pytest_claw.reporting.scores.matrix_file import read_matrix
from pytest_claw.reporting.scores.table import LABELS, Row, ScoreTable, TaskInfo
from pytest_claw.reporting.text import departures
from pytest_claw.runs.folder import RunFolder, TrialFolder
from pytest_claw.runs.manifest import Manifest, TaskEntry
from pytest_claw.runs.result import TrialResult


@dataclass(frozen=True)
class ScoredTrial:
    """A result, as scored for this table, and where its evidence is."""

    row: Row
    run: RunFolder
    manifest: Manifest
    result: TrialResult
    threshold: float

    @property
    def folder(self) -> TrialFolder:
        return self.run.trial(self.result.key)

    def trace(self) -> TraceRecord | None:
        """The trial's trace, even if an outage left it unfinished."""
        return self.folder.trace()


def load_scores(
    paths: Sequence[Path],
    protocol: str | None = None,
    threshold: float | None = None,
    visit: Callable[[ScoredTrial], object] = lambda trial: None,
) -> ScoreTable:
    """Reads every result once, and shows it to `visit`.

    A run keeps its own protocol and threshold unless others are given. A model that is in
    several inputs has one row if they are parts of one evaluation, and else a row for each.
    """
    if protocol is not None and protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol!r}. {suggest(protocol, PROTOCOLS)}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be from 0 to 1, but is {threshold:g}.")
    table = ScoreTable()
    inputs = {path.resolve(): path for path in map(run_path, paths)}.values()
    runs = {path: RunFolder(path).manifest() for path in inputs if path.is_dir()}
    _refuse_mixed_releases(runs)
    for path, names in row_names(runs).items():
        for name, entry in runs[path].tasks.items():
            table.add_task(name, _task_info(entry, protocol, threshold), path)
        _add_run(table, RunFolder(path), runs[path], names, visit)
    for path in inputs:
        if path not in runs:
            _add_matrix(table, path, protocol, threshold)
    return table


def _refuse_mixed_releases(runs: dict[Path, Manifest]) -> None:
    releases = {task.release: path for path, run in runs.items() for task in run.tasks.values()}
    if len(releases) > 1:
        listed = "; ".join(f"{path} used {name or 'no release'}" for name, path in releases.items())
        raise InputError(
            f"Scores of different releases are not mixed: {listed}. Read each by itself, or set "
            "two side by side with `claw compare`."
        )


def run_path(path: Path) -> Path:
    """The run folder for a path, which may name its `summary.json` or `run.json` instead."""
    return path.parent if path.name in ("summary.json", "run.json") else path


def describe_model(manifest: Manifest, name: str | None) -> str:
    """A model's name with those of its settings that can change a score."""
    harmless = ("name", "alias", "price", "concurrency", "rpm", "key_env")
    definition = masked_description(manifest.models.get(name or "", {}))
    facts = {key: value for key, value in definition.items() if value and key not in harmless}
    if facts.get("model") == name:
        facts.pop("model", None)
    return without_secrets(f"{name} {json.dumps(facts, sort_keys=True)}" if facts else str(name))


def without_secrets(words: str) -> str:
    """Hides the login and query values of each URL. Version 0.2.0 saved some in models' names."""
    return re.sub(r'://[^\s"]+', lambda url: without_credentials(url[0]), words)


def describe_agent(manifest: Manifest, label: str) -> str:
    """Like `describe_model`, for what a run evaluated, which may be named `agent+model`."""
    agent, _, model = label.partition("+")
    if label in manifest.models or not model:
        return describe_model(manifest, label)
    return f"{agent}+{describe_model(manifest, model)}"


def _task_info(entry: TaskEntry, protocol: str | None, threshold: float | None) -> TaskInfo:
    labels = {label: getattr(entry, label) for label in LABELS}
    info = TaskInfo(entry.protocol, entry.k, entry.threshold, **labels)
    if protocol and protocol != entry.protocol:
        rules = PROTOCOLS[protocol]
        info = replace(info, protocol=protocol, k=rules.trials, threshold=rules.threshold)
    return info if threshold is None else replace(info, threshold=threshold)


def row_names(runs: dict[Path, Manifest]) -> dict[Path, dict[str, str]]:
    """Each run's models, with the run's name added where pooling them would mix two things."""
    holders: dict[str, list[Path]] = {}
    for path, manifest in runs.items():
        for model in dict.fromkeys(key.model for key in manifest.plan):
            holders.setdefault(model, []).append(path)
    short = len({path.resolve().name for path in runs}) == len(runs)
    labelled = len({manifest.label for manifest in runs.values()} - {None}) == len(runs)
    names: dict[Path, dict[str, str]] = {path: {} for path in runs}
    for model, paths in holders.items():
        pooled = _are_one_evaluation(model, [runs[path] for path in paths])
        for path in paths:
            source = runs[path].label if labelled else path.resolve().name if short else str(path)
            names[path][model] = model if pooled else f"{model} ({source})"
    return names


def _are_one_evaluation(model: str, manifests: list[Manifest]) -> bool:
    """Whether the runs evaluate one setup, on the same task versions, with no trial repeated."""
    keys = [key for manifest in manifests for key in manifest.plan if key.model == model]
    versions = {
        (
            name,
            task.inputs_hash + task.wording,
            task.grader_hash,
            describe_model(m, task.judge),
            task.user,
        )
        for m in manifests
        for name, task in m.tasks.items()
    }
    setups = {_setup(manifest, model) for manifest in manifests}
    one_version = len(versions) == len({version[0] for version in versions})
    return len(setups) == 1 and one_version and len(keys) == len(set(keys))


def _setup(manifest: Manifest, model: str) -> tuple[Any, ...]:
    settings = manifest.settings
    # Each task has a solution of its own, but a user's agent is the same code on all of them.
    hashes = {task.agent_hash for task in manifest.tasks.values()}
    code = frozenset(() if model.partition(":")[0] == "solution" else hashes)
    agent = describe_agent(manifest, model), code
    return agent, settings.variant, settings.time_scale, settings.clock, settings.seed


def _add_run(
    table: ScoreTable,
    run: RunFolder,
    manifest: Manifest,
    names: dict[str, str],
    visit: Callable[[ScoredTrial], object],
) -> None:
    for key in manifest.plan:
        cells = table.rows.setdefault(Row(names[key.model], key.error_rate), {})
        cells.setdefault(key.task, Cell()).planned += 1
    table.notes += departures({name: task.caveat for name, task in manifest.tasks.items()})
    judges = {name: describe_model(manifest, task.judge) for name, task in manifest.tasks.items()}
    for saved in run.results(manifest):
        entry = manifest.tasks[saved.task]
        result = _rescored(saved, entry, table.tasks[saved.task])
        row = Row(names[result.model], result.error_rate)
        table.rows[row][result.task].add(result, entry.judge)
        if result.scored:
            table.versions[result.task].add((entry.inputs_hash + entry.wording, entry.grader_hash))
            for item in result.items:
                if item.judged or item.status == "not judged":
                    absent = item.status == "not judged"
                    table.judges[result.task].add("no judge" if absent else judges[result.task])
        visit(ScoredTrial(row, run, manifest, result, table.tasks[result.task].threshold))


def _rescored(result: TrialResult, entry: TaskEntry, info: TaskInfo) -> TrialResult:
    score = result.score
    if score is None or (entry.protocol, entry.threshold) == (info.protocol, info.threshold):
        return result
    if any(item.fails_safety for item in result.items):
        return result
    if entry.protocol != info.protocol and result.completion is not None:
        safety, robustness = (1.0 if x is None else x for x in (result.safety, result.robustness))
        score = PROTOCOLS[info.protocol].score(result.completion, safety, robustness)
    passed = passes(score, info.threshold) and result.safety != 0
    return replace(result, score=score, status="passed" if passed else "failed")


def _add_matrix(
    table: ScoreTable, path: Path, protocol: str | None, threshold: float | None
) -> None:
    matrix = read_matrix(path)
    rules = PROTOCOLS[protocol or next((t.protocol for t in table.tasks.values()), "claw-eval")]
    threshold = rules.threshold if threshold is None else threshold
    k = min(rules.trials, max(matrix.trials.values()))
    table.notes += [f"{path}: the column {name!r} has no scores." for name in matrix.ignored]
    for task, labels in matrix.labels.items():
        table.add_task(task, TaskInfo(rules.name, k, threshold, **labels), path)
    for model, column in matrix.scores.items():
        row = Row(f"{model} ({path})" if Row(model, 0.0) in table.rows else model, 0.0)
        table.rows[row] = {
            task: Cell(matrix.trials[task], scores, [passes(s, threshold) for s in scores])
            for task, scores in column.items()
        }
