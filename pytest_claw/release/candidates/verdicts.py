"""Judges a candidate by the pilots' trials: whether they differ by more than chance, and how."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb
from typing import NamedTuple

from pytest_claw.release.candidates.pilots import PilotTrial

KEPT, HARD = "kept", "hard"
CHANCES = (0.04, 0.03, 0.03)
"""For each round of trials, the risk of keeping a task on which the pilots do not differ."""
_CLOSE = 1 / 3
"""A gap between two pilots' pass rates that is worth another round."""
_WEIGHT_OF_GIVEN_ORDER = 2


class Verdict(NamedTuple):
    name: str
    reason: str
    close: bool = False
    """More trials may change it."""


def verdict(trials: Sequence[PilotTrial], ranking: Sequence[str], rounds: int) -> Verdict:
    """Judges the trials of `rounds` rounds. `ranking` has the strongest pilot first."""
    for trial in trials:
        if trial.score is None:
            return Verdict("brittle", f"A trial of {trial.model} {trial.status}: {trial.reason}")
        if trial.raised:
            crash = f"The item {trial.raised[0]} crashed on the work of {trial.model}."
            return Verdict("brittle", crash)
    passed = Counter(trial.model for trial in trials if trial.status == "passed")
    passes, each = [passed[model] for model in ranking], len(trials) // len(ranking)
    tally = ", ".join(f"{model} {passed[model]}/{each}" for model in ranking)
    if not any(passes):
        if shared := missed_by_all(trials):
            return Verdict("ambiguous", f"Every pilot misses {', '.join(shared)}.")
        return Verdict(HARD, "No pilot passes, but each item is met in some trial.")
    if min(passes) == each:
        return Verdict("non-discriminating", "Every pilot passes.")
    if chance_of_gap(passes, each) <= CHANCES[rounds - 1]:
        if sum(count * (len(passes) - 1 - 2 * rank) for rank, count in enumerate(passes)) < 0:
            return Verdict("inverted", f"Weaker pilots do better ({tally}). Is its answer wrong?")
        return Verdict(KEPT, tally)
    close = rounds < len(CHANCES) and max(passes) - min(passes) >= _CLOSE * each
    if sum(0 < count < each for count in passes) > len(passes) / 2:
        return Verdict("brittle", f"Most pilots both pass and fail it ({tally}).", close)
    return Verdict("non-discriminating", f"Chance explains the pilots' gap ({tally}).", close)


def fewest_trials(pilots: int) -> int:
    """The fewest trials in a round with which any candidate can be kept."""
    rounds, trials = len(CHANCES), 1
    while True:
        each = rounds * trials
        clearest = [each * (rank < pilots // 2) for rank in range(pilots)]
        if chance_of_gap(clearest, each) <= CHANCES[-1]:
            return trials
        trials += 1


def missed_by_all(trials: Sequence[PilotTrial]) -> list[str]:
    return sorted(set.intersection(*(set(trial.missed) for trial in trials)))


def chance_of_gap(passes: Sequence[int], each: int) -> float:
    """The exact chance that equal pilots would share this many passes at least as unevenly."""
    # The ways to reach each sum of passes and sum of their squares, pilot by pilot.
    ways = Counter({(0, 0): 1})
    for _ in passes:
        before, ways = ways, Counter()
        for (total, squares), count in before.items():
            for more in range(min(each, sum(passes) - total) + 1):
                ways[total + more, squares + more**2] += count * comb(each, more)
    seen = sum(count**2 for count in passes)
    uneven = sum(n for (total, sq), n in ways.items() if total == sum(passes) and sq >= seen)
    return uneven / comb(each * len(passes), sum(passes))


def rank_pilots(given: Sequence[str], results: Iterable[Sequence[PilotTrial]]) -> list[str]:
    """Ranks the pilots by all candidates' trials. With few of them, the given order decides."""
    step = _WEIGHT_OF_GIVEN_ORDER / (len(given) - 1)
    points = {model: -step * place for place, model in enumerate(given)}
    for trials in results:
        for trial in trials:
            points[trial.model] += (trial.status == "passed") * len(given) / len(trials)
    return sorted(given, key=lambda model: -round(points[model], 9))
