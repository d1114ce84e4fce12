"""What each stage prints, from the data that `--json` gives."""

import shlex
import textwrap
from collections import Counter
from typing import Any

from pytest_claw.release.candidates.screening_record import STAYING
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.reporting.tables.document import Block, Command, TextTable
from pytest_claw.reporting.text import counted, percent, some

Data = dict[str, Any]
_NOTABLE_GAP = 0.03


def collected(data: Data) -> list[Block]:
    said = f"Saved {counted(data['signals'], 'signal')} in {data['snapshot']}."
    if columns := data["columns"]:
        said += " Columns: " + ", ".join(
            f"{field} from {name!r}" for field, name in columns.items()
        )
        said += "." if "weight" in columns else "; each row counts once."
    return [said, _next("cluster", data["snapshot"])]


def _next(*words: object) -> Command:
    return Command(f"Next: claw release {shlex.join(map(str, words))}")


def clustered(data: Data, snapshot: SignalsFolder) -> list[Block]:
    facets = ("name", "goal", "artifact", "surface")
    rows = [
        [family["name"] * (not index), *(pattern[f] for f in facets), str(len(pattern["signals"]))]
        for family in data["families"]
        for index, pattern in enumerate(family["patterns"])
    ]
    title = f"Families: {len(data['families'])}; patterns: {len(rows)}"
    return [
        TextTable(title, ["Family", "Pattern", "Goal", "Artifact", "Surface", "Signals"], rows, 5),
        *([f"Set aside, in no family: {some(data['set_aside'])}."] if data["set_aside"] else []),
        f"Read and edit {snapshot.patterns_file}.",
        _next("weigh", snapshot.folder),
    ]


def weighed(data: Data, snapshot: SignalsFolder) -> list[Block]:
    def signed(fraction: float) -> str:
        return f"{round(fraction * 100, 1) + 0:+.1f}"

    styles: dict[str, Any] = {"signals": str, "uncapped": percent, "share": percent}
    styles |= {"previous": percent, "drift": signed} if "drift" in data else {}
    styles |= {"tasks": str, "coverage": signed} if "suite" in data else {}
    families = data["families"]
    rows = [[name, *(show(f[key]) for key, show in styles.items())] for name, f in families.items()]
    title = f"Share of demand in %, with each signal capped at {percent(data['cap'])}%"
    blocks: list[Block] = [TextTable(title, ["Family", *map(str.capitalize, styles)], rows)]
    if drift := data.get("drift"):
        blocks.append(
            f"Since {data['previous']}, {percent(drift['moved'])}% of the demand has moved. "
            f"{percent(drift['gone'])}% of the earlier demand fits none of today's families."
        )
    if "suite" in data:
        for sign, word in ((1, "under"), (-1, "over")):
            gaps = sorted((sign * row["coverage"], name) for name, row in families.items())
            if names := [name for gap, name in gaps if gap <= -_NOTABLE_GAP]:
                blocks.append(f"The suite {word}-covers: {some(names)}.")
        if unmatched := [task for task, family in data["suite"].items() if family is None]:
            blocks.append(f"In no family, {counted(len(unmatched), 'task')}: {some(unmatched)}.")
    if data["saved"]:
        blocks.append(f"The shares are in {snapshot.weights_file}, which you can edit.")
    else:
        blocks.append(f"{snapshot.weights_file} has other shares and is kept. --force replaces it.")
    return [*blocks, _next("expand", snapshot.folder, "--claw-model=MODEL", "--count=N")]


def expanded(data: Data, snapshot: SignalsFolder) -> list[Block]:
    candidates = data["candidates"]
    rows = [
        [name, row["pattern"], "faulty" if row["faults"] else "sound", str(row["attempts"])]
        for name, row in candidates.items()
    ]
    title = f"{counted(len(rows), 'candidate')} in {snapshot.candidates_folder}"
    title += f", beside {len(data['dropped'])} that screening dropped" if data["dropped"] else ""
    return [
        TextTable(title, ["Candidate", "Pattern", "Check", "Attempts"], rows, 3),
        *(f"{n}: {_short(row['faults'][-1])}" for n, row in candidates.items() if row["faults"]),
        _next("screen", snapshot.folder, "--pilot=A,B,C", "--claw-judge=MODEL"),
    ]


def screened(data: Data, snapshot: SignalsFolder) -> list[Block]:
    candidates = data["candidates"]
    counts = Counter(row["verdict"] for row in candidates.values())
    title = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    rows = [[name, row["verdict"]] for name, row in candidates.items()]
    dropped = {name: row for name, row in candidates.items() if row["verdict"] not in STAYING}
    following = _next("select", snapshot.pilot_file, "--size=N", "--out=selection.json")
    return [
        TextTable(title, ["Candidate", "Verdict"], rows, 2),
        *(f"{name}: {_short(row['reason'])}" for name, row in dropped.items()),
        *(f"Look at {name}: {note}" for name, row in candidates.items() for note in row["notes"]),
        f"The pilots rank {' > '.join(data['ranking'])}. The reasons and scores are in "
        f"{snapshot.screening_file}.",
        *(["To replace those that were dropped, run `expand` again."] if dropped else []),
        *([following] if len(dropped) < len(candidates) else []),
    ]


def selected(data: Data) -> list[Block]:
    rows = [
        [name or "(none)", str(row["selected"]), f"{row['least']}-{row['most']}", str(total)]
        for name, row in data["families"].items()
        for total in [row["candidates"]]
    ]
    title = f"{len(data['tasks']):,} of {counted(data['candidates'], 'candidate')}"
    blocks: list[Block] = [
        TextTable(title, ["Family", "Selected", "Allowed", "Candidates"], rows),
        f"Tasks: {', '.join(data['tasks'])}",
        f"Objective: {data['objective']:g} ({data['objective_name']}), from the pilots "
        f"{' > '.join(data['pilot'])}.",
        f"Tasks that no pilot passes, which leave headroom: {len(data['hard'])}.",
    ]
    if data["objective_name"] == "paper" and data["pilot"] != data["pilot_by_scores"]:
        blocks.append(
            f"All the candidates rank the pilots {' > '.join(data['pilot_by_scores'])}. The "
            "selection favours the order that you gave: name the strongest first."
        )
    for reason, tasks in data["left_out"].items():
        blocks.append(f"Left out, as {reason}: {some(tasks)}.")
    return [*blocks, _agreement(data)]


def _agreement(data: Data) -> str:
    lacking = data["incomplete_models"]
    unused = f" Not counted, for lack of some scores: {some(lacking)}." if lacking else ""
    if not (found := data["agreement"]):
        return (
            "The selection is fitted to the pilots. To see whether it ranks other models "
            f"fairly, add the scores of three or more that differ, outside --pilot.{unused}"
        )
    random = found["random"]
    low, high = random["middle_90"]
    return (
        f"On the {len(data['outside_models'])} models outside the panel, Kendall's tau against the "
        f"ranking on all candidates is {found['kendall_tau']:.2f}. Random subsets of this size "
        f"give {random['mean']:.2f} (nine in ten from {low:.2f} to {high:.2f}), and "
        f"{random['at_least_as_good']:.0%} of them do at least as well.{unused}"
    )


def frozen(data: Data) -> list[Block]:
    blocks: list[Block] = [
        f"Froze {counted(len(data['tasks']), 'task')} as {data['release']}. It runs under "
        f"{data['protocol']}, with {counted(data['trials'], 'trial')} and a threshold of "
        f"{data['threshold']:g}."
    ]
    if anchors := data["anchors"]:
        blocks.append(f"Kept from {next(iter(anchors.values()))}: {some(list(anchors), 20)}.")
    return [*blocks, Command(f"Run it: pytest {shlex.quote(data['folder'])} --claw-model=MODEL")]


def _short(text: str) -> str:
    return textwrap.shorten(text, 240, placeholder=" ...")
