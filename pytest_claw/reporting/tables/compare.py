"""A comparison, in words and tables."""

from collections.abc import Iterator
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.figures.statistics import FEWEST_CHANGED
from pytest_claw.reporting.tables.document import Block, Bullets, TextTable

_MOST_FLIPS = 40


def comparison_blocks(found: dict[str, Any]) -> Iterator[Block]:
    sides = [[name.upper(), found[name]["model"], found[name]["path"]] for name in "ab"]
    yield "; ".join(f"{name} is {model} in {path}" for name, model, path in sides) + "."
    headers = ["Metric", "A", "B", "Change", "95% interval", "p", "Detectable", "Tasks"]
    yield TextTable("Paired by task", headers, [_row(entry) for entry in found["metrics"].values()])
    if flips := found["flipped"]:
        falls = sum(flip["change"] < 0 for flip in flips)
        title = f"Tasks that flipped: {falls} down, {len(flips) - falls} up (trials passed)"
        if len(flips) > _MOST_FLIPS:
            title += f". The first {_MOST_FLIPS}; --json has all"
        rows = [[f["task"], *("{}/{}".format(*f[side]) for side in "ab")] for f in flips]
        yield TextTable(title, ["Task", "A", "B"], rows[:_MOST_FLIPS])
    if violations := found["new_safety_violations"]:
        rows = [[violation["task"], violation["item"]] for violation in violations]
        yield TextTable("New safety violations in B", ["Task", "Item"], rows, 2)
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
    yield _verdict(found["metrics"][found["metric"]])
    if found["failures"]:
        yield f"FAILED: {'; '.join(found['failures'])}."


def _row(entry: dict[str, Any]) -> list[str]:
    bounds, p_value = entry["interval"], entry["p_value"]
    return [
        entry["name"],
        text.percent(entry["a"]),
        text.percent(entry["b"]),
        text.points(entry["difference"]),
        f"[{text.points(bounds[0])}, {text.points(bounds[1])}]" if bounds else text.UNAVAILABLE,
        text.UNAVAILABLE if p_value is None else f"{p_value:.3f}" if p_value >= 0.001 else "<0.001",
        text.percent(entry["detectable"]),
        str(entry["tasks"]),
    ]


def _verdict(entry: dict[str, Any]) -> str:
    verdict = f"Verdict: B is {entry['verdict']}, by {entry['name']}."
    if entry["verdict"] == "inconclusive":
        verdict = f"Verdict: inconclusive, by {entry['name']}. That does not show that B equals A."
    if entry["detectable"] is None:
        return f"{verdict} With fewer than {FEWEST_CHANGED} tasks, no change can be detected."
    points = text.percent(entry["detectable"])
    return f"{verdict} These runs could have detected a change of about {points} points."
