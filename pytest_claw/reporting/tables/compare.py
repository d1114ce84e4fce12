"""A comparison, in words and tables."""

from collections.abc import Callable, Iterator
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.figures.statistics import FEWEST_CHANGED
from pytest_claw.reporting.tables.document import Block, Bullets, TextTable

_MOST_ROWS = 40


def comparison_blocks(found: dict[str, Any]) -> Iterator[Block]:
    """The verdict comes first, since the Markdown form is read as a pull request's comment."""
    failures = found["failures"]
    headline = f"FAILED: {'; '.join(failures)}." if failures else "PASSED: no regression was found."
    if left_out := found["only_in_a"]:
        headline += f" Not compared: {text.counted(len(left_out), 'task')} that B did not run."
    yield headline
    yield _verdict(found["metrics"][found["metric"]])
    yield "; ".join(_side(name.upper(), found[name]) for name in "ab") + "."
    if violations := found["new_safety_violations"]:
        rows = [[violation["task"], violation["item"]] for violation in violations]
        yield _first_rows("New safety violations in B", ["Task", "Item"], rows)
    if flips := found["flipped"]:
        falls = sum(flip["change"] < 0 for flip in flips)
        title = f"Tasks that flipped: {falls} down, {len(flips) - falls} up (trials passed)"
        yield _first_rows(title, ["Task", "Missed", "A", "B"], list(map(_flip, flips)))
    headers = ["Metric", "A", "B", "Change", "p", "95% interval on other tasks", "Tasks"]
    yield TextTable("Paired by task", headers, [_row(entry) for entry in found["metrics"].values()])
    if rows := list(_spending(**found["per_trial"])):
        yield TextTable("Per trial", ["Spent", "A", "B", "Change"], rows)
    if found["differences"]:
        yield Bullets("What else differs", found["differences"])
    if across := found["releases"]:
        agent, tasks = (text.points(across["change_from"][part]) for part in ("agent", "tasks"))
        yield (
            f"Over each whole release, {found['metrics'][found['metric']]['name']} goes from "
            f"{text.percent(across['a'])} to {text.percent(across['b'])}. Judged by "
            f"{text.counted(across['anchors'], 'anchor task')}, {agent} points come from the "
            f"agent and {tasks} from the change of tasks."
        )


def _side(name: str, side: dict[str, Any]) -> str:
    commit, dash, dirty = (side["commit"] or "").partition("-")
    notes = ", ".join(filter(None, [side["label"], commit and f"commit {commit[:7]}{dash}{dirty}"]))
    return f"{name} is {side['model']} in {side['path']}" + f" ({notes})" * bool(notes)


def _first_rows(title: str, headers: list[str], rows: list[list[str]]) -> TextTable:
    if len(rows) > _MOST_ROWS:
        title += f". The first {_MOST_ROWS}; --json has all"
    return TextTable(title, headers, rows[:_MOST_ROWS], text_columns=2)


def _flip(flip: dict[str, Any]) -> list[str]:
    missed = text.some(flip["missed"], 2)
    if missed and flip["change"] > 0:
        missed = f"in A: {missed}"
    return [flip["task"], missed, *("{}/{}".format(*flip[side]) for side in "ab")]


def _row(entry: dict[str, Any]) -> list[str]:
    bounds, p_value = entry["interval"], entry["p_value"]
    return [
        entry["name"],
        text.percent(entry["a"]),
        text.percent(entry["b"]),
        text.points(entry["difference"]),
        text.UNAVAILABLE if p_value is None else f"{p_value:.3f}" if p_value >= 0.001 else "<0.001",
        f"[{text.points(bounds[0])}, {text.points(bounds[1])}]" if bounds else text.UNAVAILABLE,
        str(entry["tasks"]),
    ]


def _spending(a: dict[str, Any], b: dict[str, Any]) -> Iterator[list[str]]:
    kinds: list[tuple[str, str, Callable[[float], str]]] = [
        ("Cost", "cost", text.money),
        ("Tokens", "tokens", text.amount),
        ("Time", "seconds", text.duration),
    ]
    for header, name, write in kinds:
        old, new = a[name], b[name]
        if old or new:
            shown = [text.UNAVAILABLE if value is None else write(value) for value in (old, new)]
            change = f"{new / old - 1:+z.0%}" if old and new is not None else text.UNAVAILABLE
            yield [header, *shown, change]


def _verdict(entry: dict[str, Any]) -> str:
    verdict = f"Verdict: B is {entry['verdict']} on these tasks, by {entry['name']}."
    if entry["verdict"] == "inconclusive":
        verdict = f"Verdict: inconclusive, by {entry['name']}. That does not show that B equals A."
    if entry["on_other_tasks"] != "inconclusive":
        return f"{verdict} On other tasks like these, expect B to be {entry['on_other_tasks']}."
    if entry["detectable"] is None:
        return f"{verdict} Fewer than {FEWEST_CHANGED} tasks say nothing about other tasks."
    points = text.percent(entry["detectable"])
    return f"{verdict} To say anything of other tasks, it takes a change of about {points} points."
