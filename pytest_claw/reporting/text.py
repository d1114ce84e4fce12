"""How figures and names are written, in every kind of report."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

_LABEL_ORDER = (
    *("easy", "simple", "medium", "medium-hard", "hard", "expert"),
    *("video", "doc-image", "code", "stem", "social-science", "business"),
)
UNAVAILABLE = "n/a"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# A frame's line in a traceback, and the source lines below it. Bundled services are users' code.
_OWN_FRAME = re.compile(
    r'^([ |]*)File ".*[/\\]pytest_claw[/\\](?!bundled).*", line \d+.*\n(?:\1  .*\n)*', re.M
)


def percent(fraction: float | None) -> str:
    return UNAVAILABLE if fraction is None else f"{fraction * 100:.1f}"


def money(cost: float | None, partial: bool = False) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.{4 if 0 < cost < 0.1 else 2}f}{'+' * partial}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def amount(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.99995:
            return f"{number / size:.1f}{suffix}"
    return f"{number:.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decimal(number: float | None) -> str:
    return UNAVAILABLE if number is None else f"{number:z.2f}"


def points(fraction: float | None) -> str:
    """A change, in percentage points."""
    return UNAVAILABLE if fraction is None else f"{fraction * 100:+z.1f}"


def ranged(
    value: float | None,
    interval: Sequence[float] | None,
    write: Callable[[float | None], str] = percent,
) -> str:
    if value is None or interval is None:
        return write(value)
    return f"{write(value)} [{write(interval[0])}, {write(interval[1])}]"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def label_order(label: str) -> tuple[int, str]:
    """Sorts the papers' difficulties, domains and subjects as they do, and then other labels."""
    return _LABEL_ORDER.index(label) if label in _LABEL_ORDER else len(_LABEL_ORDER), label


def departures(caveats: Mapping[str, str]) -> list[str]:
    """A sentence for each way in which tasks departed from their definitions, given by task."""
    notes = []
    for caveat in sorted(set(caveats.values()) - {""}):
        tasks = sorted(task for task in caveats if caveats[task] == caveat)
        notes.append(f"{counted(len(tasks), 'task')} ran {caveat}: {some(tasks, 3)}.")
    return notes


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would otherwise obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).split("\n")))


def without_own_frames(text: str) -> str:
    return _OWN_FRAME.sub("", text)


def headlines(protocol: str, k: int) -> dict[str, str]:
    """A protocol's metrics, with their headers."""
    repeated = {"pass_at_k": f"Pass@{k}", "pass_hat_k": f"Pass^{k}"}
    if protocol == "live":
        return {"pass_rate": "Pass Rate", "score": "Completion"} | (repeated if k > 1 else {})
    return {"score": "Score"} | repeated


def short_names(labels: Iterable[str], room: int) -> dict[str, str]:
    """Names that fit in `room` columns, except where only the full ones tell two apart."""

    def shorten(label: str) -> str:
        name = label if len(label) <= room else label.partition("@http")[0]
        return name if len(name) <= room else f"{name[: room // 3]}..{name[room // 3 + 2 - room :]}"

    names = {label: shorten(label) for label in labels}
    uses = Counter(names.values())
    return {label: name if uses[name] == 1 else label for label, name in names.items()}


def grid(headers: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """A terminal table whose first columns hold text, and the others figures."""
    # The header goes in as a row, since tabulate pads real headers by two more columns each.
    cells = [[printable(cell) for cell in row] for row in (headers, *rows)]
    align = ["left" if i < text_columns else "right" for i in range(len(headers))]
    rule, header, *body, _ = tabulate(cells, disable_numparse=True, colalign=align).split("\n")
    return "\n".join(line.rstrip() for line in (header, rule, *body))


def caveats(entries: Sequence[Mapping[str, Any]]) -> list[str]:
    """What a reader must know before quoting these figures."""

    def total(name: str) -> int:
        return sum(entry[name] for entry in entries)

    notes = []
    if lost := [f"{total(name):,} {name}" for name in ("errored", "missing") if total(name)]:
        notes.append(
            f"The run is incomplete: {total('scored'):,} of {counted(total('trials'), 'trial')} "
            f"scored, {', '.join(lost)}. Scores cover the scored trials only; pass figures are "
            f"{UNAVAILABLE} until every task has all its trials."
        )
    if own := sorted({entry["model"] for entry in entries if entry["self_judged"]}):
        notes.append(f"{some(own)} judged its own work. Name another judge with --claw-judge.")
    if total("replayed"):
        notes.append(
            f"Replayed: {counted(total('replayed'), 'trial')} ran on an earlier run's model "
            "replies. They test the agent's code, the tools and the graders, and not the model."
        )
    if total("in_doubt"):
        notes.append(
            f"Graded in doubt: {counted(total('in_doubt'), 'trial')}, where something went wrong "
            "that may not have been the agent's doing."
        )
    for name, state in (("unjudged", "not judged"), ("unverified", "unverified")):
        if total(name):
            notes.append(
                f"Scores are partial: in {counted(total(name), 'trial')} some items were {state}, "
                "and the score covers the other items."
            )
    return notes


def cost_caveats(entries: Sequence[Mapping[str, Any]]) -> list[str]:
    """What a reader must know before quoting these costs."""
    usages = [(role, usage) for entry in entries for role, usage in entry["usage"].items()]
    roles = sorted({role for role, usage in usages if usage["unpriced"]})
    if not roles:
        return []
    partial = any(usage["cost_partial"] for _, usage in usages)
    return [
        "Cost is unknown for calls with no price or no reported usage "
        f"({', '.join(roles)}){', so a total with + is partial' * partial}. "
        "Set a model's `price` in claw.yaml."
    ]
