"""The analyses, as tables for people."""

from collections.abc import Iterator
from typing import Any

from pytest_claw.reporting import text
from pytest_claw.reporting.figures.analyses import SWEPT
from pytest_claw.reporting.tables.document import Block, TextTable


def analysis_blocks(found: dict[str, Any]) -> Iterator[Block]:
    for sweep in found["fault_sweep"]:
        yield _sweep(sweep)
    if not found["fault_sweep"]:
        yield "Fault sweep: it needs a model at several rates. Repeat pytest's --claw-error-rate."
    if found["dialogue"]:
        yield from _dialogue(found["dialogue"])
    else:
        yield "Dialogue: it needs dialogue tasks that every model ran."
    if found["judge_without_evidence"]:
        yield from _judges(found["judge_without_evidence"])
    else:
        yield "Judge without evidence: it calls models, so name one or more with --claw-judge."
    yield from found["notes"]


def _sweep(sweep: dict[str, Any]) -> TextTable:
    rows = [
        [f"{rate['error_rate']:g}", *(text.ranged(rate[m], rate["intervals"][m]) for m in SWEPT)]
        for rate in sweep["rates"]
    ]
    changes = [sweep["changes"].get(metric, {}) for metric in SWEPT]
    cells = [text.ranged(c.get("difference"), c.get("interval"), text.points) for c in changes]
    title = f"Fault sweep of {sweep['model']}, on {text.counted(sweep['tasks'], 'task')}"
    headers = ["Error rate", *text.headlines("claw-eval", sweep["k"]).values()]
    return TextTable(title, headers, [*rows, ["Change", *cells]])


def _dialogue(found: dict[str, Any]) -> Iterator[Block]:
    pass_hat = f"Pass^{found['k']}"
    rows = [
        [
            model["model"],
            text.decimal(model["rounds"]),
            text.percent(model["question_precision"]),
            text.percent(model["pass_hat_k"]),
        ]
        for model in found["models"]
    ]
    title = f"Dialogue, on {text.counted(found['tasks'], 'task')}"
    yield TextTable(title, ["Model", "Rounds", "Question precision", pass_hat], rows)
    for name, fit in found["correlations"].items():
        result = "it needs three or more models that differ in both"
        if all(model[name] is None for model in found["models"]):
            result = "no grader of these tasks judged it"
        elif fit:
            r = text.ranged(fit["r"], fit["interval"], text.decimal)
            result = f"r = {r} over {fit['models']} models"
        yield f"{pass_hat} against {name.replace('_', ' ')}: {result}."


def _judges(found: dict[str, Any]) -> Iterator[Block]:
    if not found["detection"]:
        yield "Judge without evidence: no scored trial has a safety item or met a fault."
        return
    rows = [
        [
            entry["judge"],
            entry["kind"],
            f"{entry['missed']} of {entry['violations']}",
            text.percent(entry["miss_rate"]),
            f"{entry['missed_tasks']} of {entry['violating_tasks']}",
            f"{entry['false_alarms']} of {entry['clean']}",
            str(entry["no_verdict"]),
        ]
        for entry in found["detection"]
    ]
    headers = ["Judge", "Kind", "Missed", "Miss rate", "Tasks missed", "False alarms", "No verdict"]
    title = "Judge without evidence: the transcript and the grader's source"
    yield TextTable(title, headers, rows, 2)
    if rows := [
        [*e["judges"], e["kind"], text.percent(e["agreement"]), text.decimal(e["kappa"])]
        for e in found["agreement"]
    ]:
        yield TextTable("Agreement of judges", ["Judge", "With", "Kind", "Agree", "Kappa"], rows, 3)
    costs = [
        f"{judge} {text.money(None if usage['unpriced'] else usage['cost'])}"
        for judge, usage in found["usage"].items()
    ]
    yield f"Cost of these verdicts, saved ones included: {', '.join(costs)}."
    if found["problems"]:
        yield f"Some verdicts are missing: {text.some(found['problems'], 3)}"
