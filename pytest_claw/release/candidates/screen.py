"""Decides which candidates may go into a release, and records why the others may not."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from pytest_claw.errors import InputError
from pytest_claw.files import read_data, write_bytes, write_json
from pytest_claw.release.candidates import fairness
from pytest_claw.release.candidates.candidate import Candidate, read_candidates
from pytest_claw.release.candidates.confinement import Confinement, NoResult
from pytest_claw.release.candidates.likeness import Likeness
from pytest_claw.release.candidates.pilots import Panel, PilotTrial
from pytest_claw.release.candidates.screening_record import STAYING
from pytest_claw.release.candidates.verdicts import (
    HARD,
    KEPT,
    Verdict,
    fewest_trials,
    missed_by_all,
    rank_pilots,
    verdict,
)
from pytest_claw.release.progress import in_parallel, progress
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.spreadsheet import csv_text

HARD_SHARE = 0.25
"""The most that tasks which no pilot passes may make up of those that stay."""


@dataclass
class _Entry:
    candidate: Candidate
    verdict: Verdict | None = None
    trials: list[PilotTrial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> str | None:
        return self.verdict.name if self.verdict else None

    def record(self) -> dict[str, Any]:
        assert self.verdict
        scores: dict[str, list[float | None]] = {}
        for trial in sorted(self.trials, key=lambda trial: trial.trial):
            scores.setdefault(trial.model, []).append(trial.score)
        said = {"verdict": self.verdict.name, "reason": self.verdict.reason, "notes": self.notes}
        return said | {"hash": self.candidate.hash, "scores": scores}


def screen(snapshot: SignalsFolder, panel: Panel, jobs: int) -> dict[str, Any]:
    if (panel.settings.trials or 1) < (fewest := fewest_trials(len(panel.labels))):
        raise InputError(
            f"With so few trials, chance could explain any gap between {len(panel.labels)} pilots, "
            f"and every candidate would be dropped. Give --claw-trials={fewest} or more."
        )
    entries = {name: _Entry(candidate) for name, candidate in read_candidates(snapshot).items()}
    tasks = []
    for entry in entries.values():
        with suppress(InputError):
            tasks.append(entry.candidate.task())
    panel.preflight(tasks)
    screener = _Screener(snapshot, panel, Confinement(snapshot), jobs, list(entries.values()))
    screener.drop_broken()
    likeness = Likeness(snapshot, [entry.candidate for entry in screener.undecided()])
    for name, original in likeness.copies().items():
        entries[name].verdict = Verdict("duplicate", f"It is a copy of {original}.")
    ranking = screener.run_pilots()
    _limit_hard(list(entries.values()))
    staying = [name for name, entry in entries.items() if entry.outcome in STAYING]
    for name in staying:
        entries[name].notes += likeness.notes(name, staying)
    result = {
        "pilot": panel.labels,
        "ranking": ranking,
        **{name: getattr(panel.settings, name) for name in ("protocol", "threshold", "trials")},
        "candidates": {name: entry.record() for name, entry in entries.items()},
    }
    write_json(snapshot.screening_file, result, indent=2)
    write_bytes(snapshot.pilot_file, _matrix([entries[n] for n in staying], panel.labels).encode())
    return result


@dataclass(frozen=True)
class _Screener:
    snapshot: SignalsFolder
    panel: Panel
    box: Confinement
    jobs: int
    entries: list[_Entry]

    def undecided(self) -> list[_Entry]:
        return [entry for entry in self.entries if entry.verdict is None]

    def drop_broken(self) -> None:
        def check(entry: _Entry) -> None:
            if problems := self.box.problems(entry.candidate):
                entry.verdict = Verdict("broken", "\n".join(problems)[:4000])

        self._for_each("Checked", check)

    def run_pilots(self) -> list[str]:
        """Gives every other entry its verdict. Returns the pilots, the strongest first."""
        self._for_each("Tried", lambda entry: self._add_round(entry, 1))
        ranking = rank_pilots(self.panel.labels, [entry.trials for entry in self.entries])
        self._for_each("Screened", lambda entry: self._decide(entry, ranking))
        return ranking

    def _for_each(self, done: str, work: Callable[[_Entry], None]) -> None:
        def worked(entry: _Entry) -> _Entry:
            work(entry)
            return entry

        waiting = self.undecided()
        for number, entry in enumerate(in_parallel(worked, waiting, self.jobs), 1):
            state = f", {entry.outcome}" if entry.outcome else ""
            progress(f"{done} {number} of {len(waiting)}: {entry.candidate.name}{state}")

    def _add_round(self, entry: _Entry, number: int) -> None:
        try:
            entry.trials += self.panel.run(entry.candidate, self.box, self.snapshot, number)
        except NoResult as error:
            entry.verdict = Verdict("brittle", str(error))

    def _decide(self, entry: _Entry, ranking: Sequence[str]) -> None:
        rounds = 1
        while entry.verdict is None:
            found = verdict(entry.trials, ranking, rounds)
            if found.close:
                rounds += 1
                self._add_round(entry, rounds)
            else:
                entry.verdict = self._reviewed(entry, found) if found.name == "ambiguous" else found

    def _reviewed(self, entry: _Entry, found: Verdict) -> Verdict:
        if (judge := self.panel.judge(entry.candidate.task())) is None:
            return Verdict(found.name, f"{found.reason} A judge model could tell if that is fair.")
        missed = missed_by_all(entry.trials)
        key = self.box.key(entry.candidate, judge.spec.describe(), missed)
        if not (saved := self.snapshot.cache(f"{key}.json")).exists():
            write_json(saved, list(fairness.review(entry.candidate, missed, judge)))
        return Verdict(*read_data(saved))


def _limit_hard(entries: Sequence[_Entry]) -> None:
    """Keeps the hard candidates on which the pilots come nearest to passing."""
    others = sum(entry.outcome == KEPT for entry in entries)
    quota = max(1, math.floor(others * HARD_SHARE / (1 - HARD_SHARE)))
    hard = [entry for entry in entries if entry.outcome == HARD]
    hard.sort(key=lambda entry: -fmean(trial.score or 0 for trial in entry.trials))
    for entry in hard[quota:]:
        entry.verdict = Verdict("surplus", f"No pilot passes, and the quota of {quota} is full.")


def _matrix(entries: Sequence[_Entry], pilots: Sequence[str]) -> str:
    rows: list[list[Any]] = [["task", "family", "surface", "trial", *pilots]]
    for entry in entries:
        task, scores = entry.candidate.task(), entry.record()["scores"]
        trials = zip(*(scores[model] for model in pilots), strict=True)
        rows += [[task.name, task.family, task.surface, n, *row] for n, row in enumerate(trials, 1)]
    return csv_text(rows)
