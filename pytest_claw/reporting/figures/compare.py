"""Whether one run is better or worse than another, task by task."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_claw.errors import InputError, suggest
from pytest_claw.reporting import text
from pytest_claw.reporting.figures.differences import differences
from pytest_claw.reporting.figures.gate import has_fixed_judge, ran_solutions_by_default
from pytest_claw.reporting.figures.statistics import (
    Trials,
    change_on_these_tasks,
    figure_of,
    paired_change,
)
from pytest_claw.reporting.scores.cells import Cell, figures, mean, task_values
from pytest_claw.reporting.scores.loading import ScoredTrial, load_scores, run_path, without_secrets
from pytest_claw.reporting.scores.table import ScoreTable
from pytest_claw.runs.folder import RunFolder
from pytest_claw.runs.manifest import Manifest

Pairs = dict[str, list[tuple[Cell, Cell]]]
"""Each shared task's cells in A and in B, one pair per error rate."""


@dataclass
class Side:
    path: Path
    model: str
    table: ScoreTable
    violations: set[tuple[str, str]]
    """The tasks and safety items that it failed."""
    missed: dict[str, Counter[str]]
    """For each task, how often each item was missed."""
    cells: dict[float, dict[str, Cell]] = field(init=False)

    def __post_init__(self) -> None:
        rows = self.table.rows
        self.cells = {row.error_rate: rows[row] for row in rows if row.model == self.model}

    @cached_property
    def manifest(self) -> Manifest | None:
        """None for a score matrix."""
        return RunFolder(self.path).manifest() if self.path.is_dir() else None


def load_sides(
    paths: tuple[Path, Path],
    models: tuple[str | None, str | None],
    protocol: str | None,
    threshold: float | None,
) -> tuple[Side, Side]:
    """Loads both sides under the baseline's rules, so that a lower threshold is no gain."""
    # A score matrix has no rules of its own, so it follows a run on the other side.
    lead = int(run_path(paths[1]).is_dir() and not run_path(paths[0]).is_dir())
    first = _load_side(paths[lead], models[lead], protocol, threshold)
    rules = {(task.protocol, task.threshold) for task in first.table.tasks.values()}
    if len(rules) == 1:
        protocol, threshold = rules.pop()
    second = _load_side(paths[1 - lead], models[1 - lead], protocol, threshold)
    is_one_row = (first.path.resolve(), first.model) == (second.path.resolve(), second.model)
    if is_one_row and (paths[0], models[0]) != (paths[1], models[1]):
        raise InputError(f"A and B are both {first.model} in {first.path}. Name another as B.")
    return (second, first) if lead else (first, second)


def _load_side(
    path: Path, model: str | None, protocol: str | None, threshold: float | None
) -> Side:
    violations: dict[str, set[tuple[str, str]]] = defaultdict(set)
    missed: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))

    def note(trial: ScoredTrial) -> None:
        result = trial.result
        if result.scored:
            names = (item.name for item in result.items if item.score not in (None, 1))
            missed[trial.row.model][result.task].update(names)
        if result.safety == 0:
            failed = [i.name for i in result.items if i.is_violation]
            violations[trial.row.model] |= {(result.task, name) for name in failed or ["safety"]}

    table = load_scores([path], protocol, threshold, note)
    model = _chosen_model(path, model, sorted({row.model for row in table.rows}))
    return Side(run_path(path), model, table, violations[model], missed[model])


def _chosen_model(path: Path, name: str | None, models: list[str]) -> str:
    """The row of that name, or else the only `agent+model` that has it as one of its parts."""
    if name in models:
        return str(name)
    found = [
        m for m in models if name is None or m.endswith(f"+{name}") or m.startswith(f"{name}+")
    ]
    if not found:
        raise InputError(f"{path} has no model {name!r}. {suggest(str(name), models)}")
    if len(found) > 1:
        raise InputError(
            f"{path} holds {text.counted(len(found), 'model')}: {text.some(found, 20)}. Choose "
            "with --model=NAME, once for both sides or twice for A and then B."
        )
    return found[0]


def compare(a: Side, b: Side, metric: str = "score") -> dict[str, Any]:
    """Compares two sides. Only `metric` decides, as several tests would raise false alarms."""
    pairs = _pairs(a, b)
    if not pairs:
        raise InputError(f"{a.path} and {b.path} have no task in common at one error rate.")
    infos = [side.table.tasks[task] for side in (a, b) for task in pairs]
    k = min(info.k for info in infos)
    protocol = "live" if all(info.protocol == "live" for info in infos) else "claw-eval"
    headers = text.headlines(protocol, k)
    headers.setdefault(metric, (text.headlines("claw-eval", k) | text.headlines("live", 1))[metric])
    metrics = {name: {"name": header} | _change(pairs, name, k) for name, header in headers.items()}
    unedited = {
        t: cells for t, cells in pairs.items() if a.table.versions[t] == b.table.versions[t]
    }
    violations = [{"task": t, "item": item} for t, item in sorted(b.violations - a.violations)]
    failures = _falls(metrics[metric], pairs, unedited, metric, k)
    if violations:
        failures.append(f"B has {text.counted(len(violations), 'new safety violation')}")
    if crashed := [task for task, cells in pairs.items() if _crashes_anew(cells)]:
        failures.append(f"B crashed where A did not ({text.some(crashed)})")
    failures += _stand_ins(a, b) + _gaps(a, b) + _gaps_in_baseline(pairs)
    if not metrics[metric]["tasks"]:
        failures.append(f"no task has {headers[metric]} on both sides")
    return {
        "a": _identity(a),
        "b": _identity(b),
        "metric": metric,
        "verdict": metrics[metric]["verdict"],
        "failures": failures,
        "only_in_a": _unpaired(a, pairs),
        "metrics": metrics,
        "flipped": _flipped(a, b, pairs),
        "per_trial": _per_trial(pairs, k),
        "new_safety_violations": violations,
        "differences": _differences(a, b, pairs),
        "releases": _across_releases(a, b, unedited, metric, k),
    }


def _falls(change: dict[str, Any], pairs: Pairs, unedited: Pairs, metric: str, k: int) -> list[str]:
    """Why B's scores fail the comparison, if they do. `change` is the deciding metric's."""
    if change["verdict"] == "worse":
        if round(change["difference"], 9) < 0:
            return [f"B is worse in {change['name']}"]
        return ["B is worse, as tasks fell from always passing to never"]
    # Gains on edited tasks may not be the agent's, so they must not offset its losses.
    if len(unedited) < len(pairs) and _change(unedited, metric, k)["verdict"] == "worse":
        return ["B is worse on the tasks that were not edited"]
    # The test cannot find even this in four single trials.
    if all(
        (old.pass_rate, new.pass_rate) == (1, 0) for each in pairs.values() for old, new in each
    ):
        return ["A passed every trial, and B none"]
    return []


def _crashes_anew(cells: list[tuple[Cell, Cell]]) -> bool:
    """Whether B moved from never crashing towards always. A crash can leave the score as it was."""

    def level(side: tuple[Cell, ...]) -> tuple[bool, bool]:
        crashes = sum(cell.marks.count("crashed") for cell in side)
        return crashes > 0, crashes >= max(sum(len(cell.scores) for cell in side), 1)

    before, after = map(level, zip(*cells, strict=True))
    return after > before


def _stand_ins(a: Side, b: Side) -> list[str]:
    """Lists what only B ran with that makes its scores say nothing of an agent."""
    signs = {
        "B ran the reference solutions, as no agent was named": ran_solutions_by_default,
        "only B has a fixed judge": has_fixed_judge,
    }
    if not (a.manifest and b.manifest):
        return []
    return [words for words, sign in signs.items() if sign(b.manifest) and not sign(a.manifest)]


def _identity(side: Side) -> dict[str, str | None]:
    run = side.manifest
    named = {"label": run.label if run else None, "commit": run.commit if run else None}
    return {"path": str(side.path), "model": without_secrets(side.model), **named}


def _across_releases(a: Side, b: Side, same: Pairs, metric: str, k: int) -> dict[str, Any] | None:
    """Splits the change between two releases' figures into the agent's part and the tasks'."""
    names = [_release(side) for side in (a, b)]
    if None in names or names[0] == names[1] or not (shared := _change(same, metric, k))["tasks"]:
        return None
    before, after = (mean(task_values(s.cells[min(s.cells)].values(), k)[metric]) for s in (a, b))
    if before is None or after is None:
        return None
    parts = {"agent": shared["difference"], "tasks": after - before - shared["difference"]}
    return {"anchors": shared["tasks"], "a": before, "b": after, "change_from": parts}


def _release(side: Side) -> str | None:
    entries = side.manifest.tasks.values() if side.manifest else ()
    return next((entry.release for entry in entries), None)


def _pairs(a: Side, b: Side) -> Pairs:
    rates = [(rate, rate) for rate in sorted(a.cells.keys() & b.cells.keys())]
    if len(a.cells) == len(b.cells) == 1:
        rates = [(next(iter(a.cells)), next(iter(b.cells)))]
    pairs = defaultdict(list)
    for rate_a, rate_b in rates:
        for task in sorted(a.cells[rate_a].keys() & b.cells[rate_b].keys()):
            pairs[task].append((a.cells[rate_a][task], b.cells[rate_b][task]))
    return pairs


def _change(pairs: Pairs, metric: str, k: int) -> dict[str, Any]:
    """`verdict` and `p_value` are about these tasks; the rest also about others like them."""
    before: list[float] = []
    after: list[float] = []
    trials = []
    for cells in pairs.values():
        values = [[task_values([cell], k)[metric] for cell in pair] for pair in cells]
        if both := [(pair, value) for pair, value in zip(cells, values, strict=True) if all(value)]:
            for side, means in enumerate((before, after)):
                means.append(sum(value[side][0] for _, value in both) / len(both))
            for pair, _ in both:
                ours, theirs = (cell.scores if metric == "score" else cell.passes for cell in pair)
                trials.append(Trials(ours, theirs, pair[0].passes + pair[1].passes, 1 / len(both)))
    means_of = {"tasks": len(before), "a": mean(before), "b": mean(after)}
    if not before:
        blank = dict.fromkeys(("difference", "interval", "p_value", "detectable"))
        return means_of | blank | dict.fromkeys(("verdict", "on_other_tasks"), "inconclusive")
    verdict, p_value = change_on_these_tasks(trials, figure_of(metric, k))
    change = paired_change(before, after)
    return means_of | {
        "difference": change.difference,
        "verdict": verdict,
        "p_value": p_value,
        "on_other_tasks": change.verdict,
        "interval": change.interval,
        "detectable": change.detectable,
    }


def _per_trial(pairs: Pairs, k: int) -> dict[str, dict[str, Any]]:
    """What each side's agent spent on a trial of the shared tasks. None where it is unknown."""
    spent = {}
    for side, name in enumerate("ab"):
        totals = figures([pair[side] for cells in pairs.values() for pair in cells], k)
        trials = max(totals["scored"] + totals["errored"], 1)
        known = {"seconds": totals["seconds"], "tokens": totals["usage"]["agent"]["calls"]}
        known["cost"] = known["tokens"] and not totals["usage"]["agent"]["unpriced"]
        spent[name] = {key: totals[key] / trials if known[key] else None for key in known}
    return spent


def _flipped(a: Side, b: Side, pairs: Pairs) -> list[dict[str, Any]]:
    """Tasks that moved between always, sometimes and never passing; the worst fall first."""
    flips: list[dict[str, Any]] = []
    for task, cells in pairs.items():
        scored = [pair for pair in cells if all(cell.scores for cell in pair)]
        old, new = ([passed for pair in scored for passed in pair[i].passes] for i in (0, 1))
        if scored and (all(old), any(old)) != (all(new), any(new)):
            change = sum(new) / len(new) - sum(old) / len(old)
            worse, better = (b, a) if change < 0 else (a, b)
            # An item that both sides missed as often does not explain the flip.
            missed = (worse.missed[task] - better.missed[task]) or worse.missed[task]
            sides = {"a": [sum(old), len(old)], "b": [sum(new), len(new)]}
            items = [name for name, _ in missed.most_common()]
            flips.append({"task": task, **sides, "change": change, "missed": items})
    return sorted(flips, key=lambda flip: (flip["change"], flip["task"]))


def _gaps(a: Side, b: Side) -> list[str]:
    """Lists what B did not score. That could hide a regression, so it fails the comparison."""
    scored = {task for cells in a.cells.values() for task, cell in cells.items() if cell.scores}
    cells = [(task, cell) for cells in b.cells.values() for task, cell in cells.items()]
    gaps = []
    if lost := _lost(b):
        gaps.append(f"B is incomplete, with {text.counted(lost, 'trial')} errored or missing")
    if skipped := sorted({task for task, cell in cells if cell.skipped and task in scored}):
        gaps.append(f"B skipped tasks that A ran ({text.some(skipped)})")
    if doubted := sorted(_marked(b, "in_doubt")):
        gaps.append(f"B has trials that were graded in doubt ({text.some(doubted)})")
    if partial := sorted(_partial(b) - _partial(a)):
        gaps.append(f"only B has items that were not judged or unverified ({text.some(partial)})")
    return gaps


def _gaps_in_baseline(pairs: Pairs) -> list[str]:
    """Lists the tasks on which B did worse than A's lost or doubted trials may have done."""

    def may_hide_a_fall(old: Cell, new: Cell) -> bool:
        lost = _lost_from(old) + old.doubted_failures
        at_best = (sum(old.passes) + lost) / old.planned
        return bool(lost) and new.pass_rate is not None and new.pass_rate < at_best

    tasks = [task for task, cells in pairs.items() if any(may_hide_a_fall(*c) for c in cells)]
    gap = f"A has lost or doubted trials of tasks that B fails ({text.some(tasks)})"
    return [gap] if tasks else []


def _unpaired(side: Side, pairs: Pairs) -> list[str]:
    return sorted({task for cells in side.cells.values() for task in cells} - set(pairs))


def _partial(side: Side) -> set[str]:
    return _marked(side, "unjudged") | _marked(side, "unverified")


def _marked(side: Side, mark: str) -> set[str]:
    return {task for cells in side.cells.values() for task in cells if mark in cells[task].marks}


def _lost(side: Side) -> int:
    return sum(_lost_from(cell) for cells in side.cells.values() for cell in cells.values())


def _lost_from(cell: Cell) -> int:
    return cell.planned - len(cell.scores) - cell.marks.count("skipped")


def _differences(a: Side, b: Side, pairs: Pairs) -> list[str]:
    found = []
    if a.manifest and b.manifest:
        found = differences(a.manifest, a.model, b.manifest, b.model, list(pairs))
    for name, side in (("A", a), ("B", b)):
        if own := _unpaired(side, pairs):
            found.append(f"{text.counted(len(own), 'task')} only in {name}: {text.some(own)}")
    if partial := sorted(_partial(a)):
        found.append(f"A has items that were not judged or unverified ({text.some(partial)})")
    if doubted := sorted(_marked(a, "in_doubt")):
        found.append(f"A has trials that were graded in doubt ({text.some(doubted)})")
    if lost := _lost(a):
        found.append(f"A is incomplete, with {text.counted(lost, 'trial')} errored or missing")
    return found
