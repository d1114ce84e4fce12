"""The tables that end a pytest run."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pytest_claw.reporting import text

Entry = dict[str, Any]
Columns = dict[str, list[str]]
_NARROWEST_NAME = 14


def summary_text(summary: dict[str, Any], width: int = 100) -> str:
    by_protocol: dict[tuple[str, int], list[Entry]] = defaultdict(list)
    for entry in summary["results"]:
        by_protocol[entry["protocol"], entry["k"]].append(entry)
    blocks = []
    for (protocol, k), entries in sorted(by_protocol.items()):
        tables = _tables(entries, text.headlines(protocol, k), width)
        if len(by_protocol) > 1:
            tables[0] = f"Protocol {protocol}\n{tables[0]}"
        blocks += tables
    if notes := _notes(summary["results"]):
        lines = (textwrap.fill(text.printable(n), width, subsequent_indent="  ") for n in notes)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _tables(entries: list[Entry], metrics: dict[str, str], width: int) -> list[str]:
    who = {"Model": [entry["model"] for entry in entries]}
    if any(entry["error_rate"] for entry in entries):
        who["Faults"] = [f"{entry['error_rate']:g}" for entry in entries]
    scores, spending = _score_columns(entries, metrics), _spending_columns(entries)
    tables = [_fitted(who, scores | spending, width)]
    if _width(who | scores | spending) > width:
        tables = [_fitted(who, scores, width), _fitted(who, spending, width)]
    # Breakdowns leave out a Model or Faults column that has only one value.
    who = {header: column for header, column in who.items() if len(set(column)) > 1}
    partitions = [1]
    for header, key in (("Group", "groups"), ("Category", "categories")):
        labels = sorted({label for entry in entries for label in entry[key]}, key=text.label_order)
        if len(labels) in partitions and (len(labels) == 1 or _same_parts(entries)):
            continue
        partitions.append(len(labels))
        rows = [(label, i) for label in labels for i, e in enumerate(entries) if label in e[key]]
        names = {header: [label or "(none)" for label, _ in rows]}
        names |= {name: [column[i] for _, i in rows] for name, column in who.items()}
        parts = [entries[i][key][label] for label, i in rows]
        columns = _score_columns(parts, metrics)
        if not any(part["errored"] for part in parts):
            del columns["Errored"]
        if _width(names | columns) > width:
            # The first table has these, and "Scored" shows where the gaps are.
            columns = {h: cells for h, cells in columns.items() if h not in ("Missing", "Skipped")}
        tables.append(_fitted(names, columns, width))
    return tables


def _same_parts(entries: list[Entry]) -> bool:
    """Whether the categories would only repeat the groups' rows."""
    return all(
        sorted(map(repr, entry["groups"].values()))
        == sorted(map(repr, entry["categories"].values()))
        for entry in entries
    )


def _score_columns(entries: Sequence[Entry], metrics: dict[str, str]) -> Columns:
    columns = {header: [text.percent(e[name]) for e in entries] for name, header in metrics.items()}
    columns["Scored"] = [f"{entry['scored']}/{entry['trials']}" for entry in entries]
    for name in ("errored", "missing", "skipped", "crashed", "in_doubt", "false_claims"):
        if name == "errored" or any(entry[name] for entry in entries):
            columns[name.replace("_", " ").capitalize()] = [str(entry[name]) for entry in entries]
    return columns | {"Unsafe": [str(entry["safety_violations"]) for entry in entries]}


def _spending_columns(entries: Sequence[Entry]) -> Columns:
    def called(role: str) -> bool:
        return any(entry["usage"][role]["calls"] for entry in entries)

    columns = {}
    limits = [sum(entry["limits"].values()) - entry["crashed"] for entry in entries]
    if any(limits):
        columns["Limits"] = list(map(str, limits))
    if called("agent"):
        columns["Tokens"] = [text.amount(entry["tokens"]) for entry in entries]
    inputs = [entry["usage"]["agent"] for entry in entries]
    if any(usage["cached_tokens"] for usage in inputs):
        shares = (usage["cached_tokens"] / max(usage["input_tokens"], 1) for usage in inputs)
        columns["Cached"] = [f"{share:.0%}" for share in shares]
    columns["Time"] = [text.duration(entry["seconds"]) for entry in entries]
    for role, header in (("agent", "Cost"), ("judge", "Judge cost"), ("user", "User cost")):
        if called(role):
            usages = [entry["usage"][role] for entry in entries]
            columns[header] = [text.money(u["cost"], u["cost_partial"]) for u in usages]
    return columns


def _width(columns: Columns) -> int:
    return sum(max(map(len, [header, *cells])) + 2 for header, cells in columns.items()) - 2


def _fitted(names: Columns, figures: Columns, width: int) -> str:
    columns = names | figures
    for header in sorted(names, key=lambda header: -_width({header: names[header]})):
        room = _width({header: names[header]}) - max(_width(columns) - width, 0)
        short = text.short_names(names[header], max(room, _NARROWEST_NAME))
        columns[header] = [short[name] for name in names[header]]
    return text.grid(list(columns), zip(*columns.values(), strict=True), len(names))


def _notes(entries: Sequence[Entry]) -> list[str]:
    notes = text.caveats(entries) + text.cost_caveats(entries)
    coverage = {(e["tasks"] - e["skipped_tasks"], e["tasks"]) for e in entries}
    notes += [
        f"The figures cover {ran} of {text.counted(tasks, 'task')}; {tasks - ran} skipped."
        for ran, tasks in sorted(coverage)
        if ran < tasks
    ]
    notes += text.departures({t: c for e in entries for t, c in e.get("caveats", {}).items()})
    limits = sum((Counter(entry["limits"]) for entry in entries), Counter[str]())
    if limits:
        reasons = ", ".join(f"{n} {reason.replace('_', ' ')}" for reason, n in limits.items())
        notes.append(f"Stopped early, and graded on the work so far: {reasons}.")
    return notes
