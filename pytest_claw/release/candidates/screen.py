"""Dropping the candidates that are broken, brittle, ambiguous or tell no models apart."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import write_bytes, write_json
from pytest_claw.release.candidates.candidate import Candidate, read_candidates
from pytest_claw.release.candidates.confinement import Confinement, NoResult
from pytest_claw.release.candidates.pilots import Panel, PilotTrial
from pytest_claw.release.progress import in_parallel, progress
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.spreadsheet import csv_text

KEPT = "kept"


def screen(snapshot: SignalsFolder, panel: Panel, jobs: int) -> dict[str, Any]:
    candidates = read_candidates(snapshot)
    tasks = []
    for candidate in candidates.values():
        with suppress(InputError):
            tasks.append(candidate.task())
    panel.preflight(tasks)
    box = Confinement(snapshot)

    def examine(candidate: Candidate) -> tuple[Candidate, str, str, list[PilotTrial]]:
        if problems := box.problems(candidate):
            return candidate, "broken", "\n".join(problems)[:4000], []
        try:
            trials = panel.run(candidate, box, snapshot)
        except NoResult as error:
            return candidate, "brittle", str(error), []
        return candidate, *verdict(trials), trials

    records = {}
    for candidate, outcome, reason, trials in in_parallel(examine, candidates.values(), jobs):
        scores: dict[str, list[float | None]] = {}
        for trial in sorted(trials, key=lambda trial: trial.trial):
            scores.setdefault(trial.model, []).append(trial.score)
        record = {"verdict": outcome, "reason": reason, "hash": candidate.hash, "scores": scores}
        records[candidate.name] = record
        progress(f"Screened {len(records)} of {len(candidates)}: {candidate.name}, {outcome}")
    result = {
        "pilot": panel.labels,
        **{name: getattr(panel.settings, name) for name in ("protocol", "threshold", "trials")},
        "candidates": dict(sorted(records.items())),
    }
    write_json(snapshot.screening_file, result, indent=2)
    write_bytes(snapshot.pilot_file, _matrix(result, candidates).encode())
    return result


def verdict(trials: Sequence[PilotTrial]) -> tuple[str, str]:
    """Decides from the pilots' trials whether to keep a checked candidate, and says why."""
    passes = defaultdict(list)
    for trial in trials:
        if trial.score is None:
            return "brittle", f"A trial of {trial.model} {trial.status}: {trial.reason}"
        if trial.raised:
            return "brittle", f"The item {trial.raised[0]} crashed on the work of {trial.model}."
        passes[trial.model].append(trial.status == "passed")
    wavering = [model for model, passed in passes.items() if any(passed) and not all(passed)]
    if len(wavering) > len(passes) / 2:
        return "brittle", f"{len(wavering)} of {len(passes)} pilots both pass and fail it."
    if len({sum(passed) for passed in passes.values()}) > 1:
        return KEPT, ", ".join(f"{model} {sum(p)}/{len(p)}" for model, p in passes.items())
    if trials[0].status == "passed":
        return "non-discriminating", "Every pilot passes."
    if shared := set.intersection(*(set(trial.missed) for trial in trials)):
        return "ambiguous", (
            f"The solution passes, but every pilot misses {', '.join(sorted(shared))}. "
            "The prompt may not ask for it."
        )
    return "non-discriminating", "Every pilot fails, for different reasons."


def _matrix(result: dict[str, Any], candidates: dict[str, Candidate]) -> str:
    rows: list[list[Any]] = [["task", "family", "surface", "trial", *result["pilot"]]]
    for name, record in result["candidates"].items():
        if record["verdict"] == KEPT:
            task = candidates[name].task()
            trials = zip(*(record["scores"][model] for model in result["pilot"]), strict=True)
            rows += [[name, task.family, task.surface, n, *row] for n, row in enumerate(trials, 1)]
    return csv_text(rows)
