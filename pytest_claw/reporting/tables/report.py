"""A report's sections, as tables for people."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.figures.leaderboard import RANKED_BY
from pytest_claw.reporting.figures.report import Report
from pytest_claw.reporting.scores.table import Row
from pytest_claw.reporting.tables.document import Block, TextTable
from pytest_claw.reporting.tables.papers import paper_blocks, published_blocks

Entry = dict[str, Any]
SECTIONS = (
    "leaderboard",
    "papers",
    "published",
    "efficiency",
    "breakdowns",
    "discrimination",
    "missed",
    "matrix",
)
"""The choices of `claw report --section`. Each is laid out by `blocks`, and by `report_csv.py`."""
_LONGEST_BREAKDOWN = 40
_TROUBLE = {
    "errored": "Errored",
    "missing": "Missing",
    "in_doubt": "In doubt",
    "safety_violations": "Unsafe",
    "false_claims": "False claims",
}


def blocks(report: Report, sections: Sequence[str], top: int) -> list[Block]:
    """Lays out the chosen sections. `top` is the length of the lists of tasks and items."""
    makers = {
        "leaderboard": _leaderboards(report),
        "papers": paper_blocks(report["papers"]),
        "published": published_blocks(report["published"]),
        "efficiency": _efficiency(report),
        "breakdowns": _breakdowns(report),
        "discrimination": _discrimination(report, top),
        "missed": _missed(report, top),
        "matrix": _matrix(report),
    }
    found = [block for name in sections for block in makers[name]]
    needless = [] if "efficiency" in sections else text.cost_caveats(report["results"])
    notes = [note for note in report["notes"] if note not in needless]
    return [*(found or ["These inputs have nothing for that section."]), *notes]


def _name(entry: Entry) -> str:
    return str(Row(entry["model"], entry["error_rate"]))


def _at_lowest_rate(report: Report) -> str:
    rates = {entry["error_rate"] for entry in report["results"]}
    return f", at error rate {min(rates):g}" if len(rates) > 1 else ""


def _scores(
    title: str, names: dict[str, list[str]], entries: Sequence[Entry], protocol: str, **extra: str
) -> TextTable:
    columns = dict(names)
    for metric, header in text.headlines(protocol, entries[0]["k"]).items():
        columns[header] = [text.ranged(e[metric], e["intervals"][metric]) for e in entries]
    for name, header in (extra | _TROUBLE).items():
        if name == "consistency":
            columns[header] = [text.decimal(entry[name]) for entry in entries]
        elif any(entry[name] for entry in entries):
            columns[header] = [str(entry[name]) for entry in entries]
    return TextTable(title, list(columns), list(zip(*columns.values(), strict=True)), len(names))


def _leaderboards(report: Report) -> Iterator[Block]:
    for board in report["leaderboards"]:
        facts = [text.counted(board["tasks"], "task")] if board["tasks"] else []
        facts.append(f"protocol {board['protocol']}")
        if board["threshold"] is not None:
            facts.append(f"pass at {board['threshold']:g}")
        if board["error_rate"]:
            facts.append(f"faults {board['error_rate']:g}")
        rows = board["rows"]
        names = {"#": [str(r["rank"] or "-") for r in rows], "Model": [r["model"] for r in rows]}
        extra = {"passed": "Passes"} if board["protocol"] == "live" else {}
        title = f"{board['name']}: {', '.join(facts)}"
        yield _scores(title, names, rows, board["protocol"], **extra)
    if any(board["left_out"] for board in report["leaderboards"]):
        for protocol, found in groupby(report["results"], lambda entry: entry["protocol"]):
            entries = list(found)
            title = "Each model on all of its own tasks, not comparable between rows"
            names = {"Model": [_name(entry) for entry in entries]}
            yield _scores(title, names, entries, protocol, scored_tasks="Tasks")
    if report["leaderboards"]:
        yield "Figures are percentages, with 95% intervals over tasks in brackets."


def _efficiency(report: Report) -> Iterator[Block]:
    entries = [entry for entry in report["results"] if entry["seconds"] or entry["tokens"]]
    roles = {"agent": "Total cost", "judge": "Judge cost", "user": "User cost"}
    roles = {r: h for r, h in roles.items() if any(e["usage"][r]["calls"] for e in entries)}
    mixed = len({entry["protocol"] for entry in entries}) > 1
    rows = []
    for entry in entries:
        trials, usage = max(entry["scored"] + entry["errored"], 1), entry["usage"]
        each = entry["cost"] and entry["cost"] / trials
        # An agent that calls its model directly has an unknown cost, not a cost of 0.
        seen = usage["agent"]["calls"]
        rows.append(
            [
                _name(entry) + f", {entry['protocol']}" * mixed,
                text.percent(entry["score"]),
                text.amount(entry["tokens"] / trials) if seen else text.UNAVAILABLE,
                text.duration(entry["seconds"] / trials),
                text.money(each, entry["cost_partial"]) if seen else text.UNAVAILABLE,
                *(_total_cost(usage[role]) for role in roles),
                str(sum(entry["limits"].values())),
            ]
        )
    if rows:
        headers = ["Model", "Score", "Tokens", "Time", "Cost", *roles.values(), "Ended early"]
        yield TextTable("Efficiency: tokens, time and cost per trial, then totals", headers, rows)


def _total_cost(usage: Entry) -> str:
    return text.money(usage["cost"], usage["cost_partial"]) if usage["calls"] else text.UNAVAILABLE


def _breakdowns(report: Report) -> Iterator[Block]:
    for (protocol, by), found in groupby(report["breakdowns"], lambda e: (e["protocol"], e["by"])):
        entries = list(found)
        models = list(dict.fromkeys(map(_name, entries)))
        if len(entries) > _LONGEST_BREAKDOWN and len(models) > 1:
            yield _pivot(entries, models, _at_lowest_rate(report))
            continue
        names = {by.title(): [entry["label"] or "(none)" for entry in entries]}
        if len(models) > 1:
            names["Model"] = [_name(entry) for entry in entries]
        extra = {"tasks": "Tasks"} | ({"consistency": "^/@"} if entries[0]["k"] > 1 else {})
        yield _scores(f"By {by}{_at_lowest_rate(report)}", names, entries, protocol, **extra)
    if any(entry["k"] > 1 for entry in report["breakdowns"]):
        yield "^/@ is Pass^k over Pass@k: of the tasks ever passed, the share always passed."


def _pivot(entries: list[Entry], models: list[str], where: str) -> TextTable:
    first = entries[0]
    metric = RANKED_BY[first["protocol"]][0]
    values = {(_name(entry), entry["label"]): text.percent(entry[metric]) for entry in entries}
    sizes = {entry["label"]: entry["tasks"] for entry in entries}
    header = text.headlines(first["protocol"], first["k"])[metric]
    return TextTable(
        f"{header} by {first['by']}{where} (tasks in brackets)",
        ["Model", *(f"{label or '(none)'} ({size})" for label, size in sizes.items())],
        [[model, *(values.get((model, label), "") for label in sizes)] for model in models],
    )


def _discrimination(report: Report, top: int) -> Iterator[Block]:
    found = report["discrimination"]
    if not found["tasks"]:
        return
    rows = [
        [task["task"], *(text.percent(task[name]) for name in ("spread", "lowest", "highest"))]
        for task in found["tasks"][:top]
        if task["spread"]
    ]
    title = "Tasks that tell models apart most (spread is the standard deviation of their scores)"
    if rows:
        yield TextTable(title, ["Task", "Spread", "Lowest", "Highest"], rows)
    yield (
        f"Of {text.counted(len(found['tasks']), 'task')}, all {found['models']} models pass "
        f"{found['all_pass']} and all fail {found['all_fail']}; {found['mixed']} discriminate"
        f"{_at_lowest_rate(report)}."
    )


def _missed(report: Report, top: int) -> Iterator[Block]:
    rows = [
        [item["task"], item["item"], item["kind"], f"{item['missed']}/{item['graded']}"]
        for item in report["missed_items"][:top]
    ]
    if rows:
        headers = ["Task", "Item", "Kind", "Missed"]
        yield TextTable("Rubric items missed most often", headers, rows, 3)


def _matrix(report: Report) -> Iterator[Block]:
    matrix = report["matrix"]
    rows = [
        [task["task"], *(text.percent(cell["score"]) if cell else "" for cell in task["cells"])]
        for task in matrix["tasks"]
    ]
    if rows:
        headers = ["Task", *(c["name"] for c in matrix["columns"])]
        yield TextTable("Mean score by task", headers, rows)
