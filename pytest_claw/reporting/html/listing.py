"""What the page knows before any trial is opened: the figures, and a short entry per trial."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_claw.reporting.figures.analyses import fault_sweep
from pytest_claw.reporting.figures.leaderboard import RANKED_BY, leaderboards
from pytest_claw.reporting.figures.papers import PublishedScores, paper_tables
from pytest_claw.reporting.figures.report import breakdown_parts, matrix_of, notes_on, results_of
from pytest_claw.reporting.figures.ties import mark_ties
from pytest_claw.reporting.scores.cells import mean, task_values
from pytest_claw.reporting.scores.loading import ScoredTrial, load_scores, row_names, run_path
from pytest_claw.reporting.scores.table import Row, ScoreTable
from pytest_claw.reporting.tables.papers import paper_blocks, published_blocks
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest
from pytest_claw.runs.ownership import is_in_use
from pytest_claw.runs.result import TrialResult

Entry = dict[str, Any]
_GIST_CHARACTERS = 200


def page_data(
    paths: Sequence[Path],
    protocol: str | None,
    threshold: float | None,
    add: Callable[[ScoredTrial, str], Entry],
) -> dict[str, Any]:
    """`add` takes a trial and its status, which may be `running` or `unfinished`, and lists it."""
    entries: dict[tuple[Row, str, int], Entry] = {}
    runs: dict[Path, Manifest] = {}
    published = PublishedScores()

    def visit(trial: ScoredTrial) -> None:
        runs[trial.run.path] = trial.manifest
        published.add(trial)
        result = trial.result
        if result.scored or not trial.folder.restarted():
            entries[trial.row, result.task, result.trial] = add(trial, result.status)

    table = load_scores(paths, protocol, threshold, visit)
    results, boards = list(results_of(table)), list(leaderboards(table))
    mark_ties(table, boards)
    folders = {path.resolve(): path for path in map(run_path, paths) if path.is_dir()}.values()
    runs = {path: runs.get(path) or RunFolder(path).manifest() for path in folders}
    for trial, status in _unfinished(runs, table, entries):
        entries[trial.row, trial.result.task, trial.result.trial] = add(trial, status)
    return {
        "names": [path.resolve().name for path in paths],
        "runs": [_facts(path, manifest) for path, manifest in runs.items()],
        "complete": not any(entry["missing"] or entry["errored"] for entry in results),
        "leaderboards": boards,
        "results": results,
        "breakdowns": list(_breakdowns(table)),
        "papers": list(map(asdict, paper_blocks(list(paper_tables(table))))),
        "published": list(map(asdict, published_blocks(list(published.beside_ours(table))))),
        "fault_sweep": fault_sweep(table),
        "matrix": matrix_of(table),
        "notes": notes_on(table, results, boards),
        "trials": [entries[key] for key in sorted(entries)],
    }


def entry_of(trial: ScoredTrial, status: str, answer: str) -> Entry:
    """What the lists show, search and count, without loading the trial."""
    result = trial.result
    missed = [item for item in result.items if item.score is not None and item.score < 1]
    marks = {
        "missed": [item.name for item in missed if not item.is_violation],
        "violated": [item.name for item in missed if item.is_violation],
        "unsafe": result.safety == 0,
        "false_claim": result.made_false_claim,
        "in_doubt": result.in_doubt,
        "flagged": bool(result.flags),
        "faults": result.faults,
        "unrecovered": bool(result.faults) and result.robustness not in (None, 1),
        "stop": result.stop_reason if result.stop_reason != "finished" else None,
        "text": (result.reason or answer)[:_GIST_CHARACTERS],
    }
    known = {"column": str(trial.row), "task": result.task, "trial": result.trial}
    return known | {"status": status, "score": result.score} | {k: v for k, v in marks.items() if v}


def _unfinished(
    runs: dict[Path, Manifest], table: ScoreTable, listed: Container[tuple[Row, str, int]]
) -> Iterator[tuple[ScoredTrial, str]]:
    """The trials that have begun but have no result, each with an empty one in its place."""
    for path, names in row_names(runs).items():
        run, status = RunFolder(path), "running" if is_in_use(path) else "unfinished"
        for key in runs[path].plan:
            row = Row(names[key.model], key.error_rate)
            if (row, key.task, key.trial) not in listed and run.trial(key).path.exists():
                result, threshold = TrialResult(*key, "errored"), table.tasks[key.task].threshold
                yield ScoredTrial(row, run, runs[path], result, threshold), status


def _breakdowns(table: ScoreTable) -> Iterator[dict[str, Any]]:
    for rate in table.error_rates:
        for where, cells, k in breakdown_parts(table, rate):
            values = task_values(cells, k)[RANKED_BY[where["protocol"]][0]]
            yield where | {"k": k, "tasks": len(cells), "value": mean(values)}


def _facts(path: Path, manifest: Manifest) -> dict[str, Any]:
    return {
        "name": path.resolve().name,
        "created": manifest.created,
        "judges": sorted({task.judge for task in manifest.tasks.values() if task.judge}),
        "sandbox": manifest.sandbox,
        "seed": manifest.settings.seed,
        "running": is_in_use(path),
    }
