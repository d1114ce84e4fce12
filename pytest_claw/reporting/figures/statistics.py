"""Intervals and tests. The unit is the task, except where the question is about these very tasks.

docs/statistics.md gives the reasons for each choice, and the simulations that check them.
SciPy takes most of a second to import, so each function that needs it does so itself.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import ceil, comb, floor, fsum, prod, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

ALPHA = 0.05
POWER = 0.90
"""Set high, since a real change adds noise of its own. The power then comes to about 80%."""
FEWEST_CHANGED = 6
"""With fewer changed tasks, even all in one direction is too likely by chance: 2 / 2**5 > ALPHA."""
_RESAMPLES = 3999
_SHUFFLES = 9999
_FEWEST_TO_RESAMPLE = 30
_FEWEST_UNUSUAL = 5
_MOST_FOR_BCA = 1000
_BATCH_VALUES = 2_000_000

Interval = tuple[float, float]


def interval(values: Sequence[float]) -> Interval | None:
    """The 95% interval of the mean of one value from 0 to 1 per task."""
    n, counts = len(values), Counter(round(value, 9) for value in values)
    if not n:
        return None
    unusual = n - max(counts.values())
    if n < _FEWEST_TO_RESAMPLE or unusual < _FEWEST_UNUSUAL or counts.keys() <= {0, 1}:
        # Resampling 0s and 1s is binomial, and no other values can spread more than those.
        total = round(fsum(values), 9)
        below, above, part = _wilson(floor(total), n), _wilson(ceil(total), n), total % 1
        return below[0] + part * (above[0] - below[0]), below[1] + part * (above[1] - below[1])
    return _bootstrap(values)


def _bootstrap(values: Sequence[float]) -> Interval:
    import numpy as np
    from scipy import stats

    n = len(values)
    bounds = stats.bootstrap(
        (np.sort(values),),
        np.mean,
        n_resamples=_RESAMPLES,
        batch=max(_BATCH_VALUES // n, 1),
        # A bootstrap is too narrow by the gap between the normal and the t distribution.
        confidence_level=float(2 * stats.norm.cdf(sqrt(n / (n - 1)) * _t(1 - ALPHA / 2, n)) - 1),
        # BCa takes quadratic time, and the skew that it corrects is gone in large samples.
        method="BCa" if n <= _MOST_FOR_BCA else "percentile",
        rng=0,
    ).confidence_interval
    return float(bounds.low), float(bounds.high)


def _wilson(successes: int, n: int) -> Interval:
    z = NormalDist().inv_cdf(1 - ALPHA / 2)

    def lower(hits: int) -> float:
        return (hits + z * (z / 2 - sqrt(hits * (n - hits) / n + z * z / 4))) / (n + z * z)

    return lower(successes), 1 - lower(n - successes)


def _t(quantile: float, n: int) -> float:
    from scipy import stats

    return float(stats.t.ppf(quantile, n - 1))


@dataclass(frozen=True)
class Change:
    difference: float
    interval: Interval | None
    p_value: float
    detectable: float | None
    """The smallest true change that would usually be found. None if none would."""

    @property
    def verdict(self) -> str:
        if self.p_value > ALPHA or not self.interval or self.interval[0] <= 0 <= self.interval[1]:
            return "inconclusive"
        return "better" if self.difference > 0 else "worse"


def paired_change(before: Sequence[float], after: Sequence[float]) -> Change:
    """Tests the change between two lists that each have one value per task, in one order."""
    import numpy as np
    from scipy import stats

    changes = np.sort(np.round(np.subtract(after, before), 9))
    n, moved = len(changes), changes[changes != 0]
    difference = fsum(changes) / n
    error = float(stats.sem(changes)) if np.ptp(changes) else 0.0
    margin = _t(1 - ALPHA / 2, n) * error if error else None
    bounds = (max(difference - margin, -1), min(difference + margin, 1)) if margin else None
    if not error and len(moved) >= FEWEST_CHANGED:
        bounds = (difference, difference)
    p_value = 1.0
    if len(moved) > 1:
        # Tasks that did not move look the same under either sign, so they are left out.
        test = stats.permutation_test(
            (moved,),
            np.mean,
            permutation_type="samples",
            n_resamples=_RESAMPLES,
            batch=max(_BATCH_VALUES // len(moved), 1),
            rng=0,
        )
        p_value = float(test.pvalue)
    detectable = None
    if n >= FEWEST_CHANGED:
        # At least FEWEST_CHANGED tasks must change, each by the mean change seen, or else by 1.
        step = float(np.abs(moved).mean()) if len(moved) else 1.0
        noise = (_t(1 - ALPHA / 2, n) + _t(POWER, n)) * error
        detectable = min(max(noise, step * FEWEST_CHANGED / n), 1.0)
    return Change(difference, bounds, p_value, detectable)


class Trials(NamedTuple):
    """One task's trials at one error rate, on both sides, and their weight in the figure."""

    before: Sequence[float]
    after: Sequence[float]
    passes: Sequence[bool]
    """Whether each trial passed: those of `before`, and then those of `after`."""
    weight: float = 1.0


Figure = Callable[[Any, int], Any]
"""A task's figure, from an array of sums of its trials' values and the number of trials."""


def change_on_these_tasks(tasks: Iterable[Trials], figure: Figure) -> tuple[str, float]:
    """The verdict and the one-sided p-value of a permutation test within each task.

    If two agents are equal, any of a task's trials could as well have come from the other side.
    """
    import numpy as np

    changes = [_changes(task, figure) for task in tasks if len({*task.before, *task.after}) > 1]
    if not changes:
        return "inconclusive", 1.0
    sizes = list(map(len, changes))
    picks: Iterable[Any]
    if prod(sizes) <= _SHUFFLES:
        picks = np.indices(sizes).reshape(len(sizes), -1)
    else:
        rng = np.random.default_rng(0)
        picks = (np.append(0, rng.integers(size, size=_SHUFFLES)) for size in sizes)
    totals = np.round(sum(each[pick] for each, pick in zip(changes, picks, strict=True)), 9)
    if not totals[0].any():
        return "inconclusive", 1.0
    fall, rise = _chance_of_as_low(totals), _chance_of_as_low(-totals)
    if fall <= ALPHA:
        return "worse", fall
    return "better" if rise <= ALPHA else "inconclusive", min(fall, rise)


def _changes(task: Trials, figure: Figure) -> Any:
    """A row for each way to deal the task's trials out, the real one first.

    It has the figure's change, and -1 if the task goes from always passing to never, or 1 if back.
    Without that second column, the noise of many flaky tasks would hide a few broken ones.
    """
    import numpy as np

    n, m = len(task.before), len(task.after)
    deals, values = _deals(n + m, n), np.array([*task.before, *task.after], float)
    sums, passed = deals @ values, deals @ np.array(task.passes, int)
    change = figure(values.sum() - sums, m) - figure(sums, n)
    flip = np.trunc((sum(task.passes) - passed) / m - passed / n)
    return task.weight * np.column_stack([change, flip])


def _chance_of_as_low(totals: Any) -> float:
    """The share of rows whose lowest rank in any column is as low as the first row's."""
    from scipy import stats

    ranks = stats.rankdata(totals, "max", axis=0).min(axis=1)
    return float((ranks <= ranks[0]).mean())


@cache
def _deals(trials: int, first_side: int) -> Any:
    """Rows of 1 for the trials that go to the first side: all such rows, or a random sample."""
    import numpy as np

    if comb(trials, first_side) <= _SHUFFLES:
        ways = combinations(range(trials), first_side)
        return np.array([[trial in way for trial in range(trials)] for way in ways])
    real = np.arange(trials) < first_side
    return np.vstack([real, np.random.default_rng(0).permuted([real] * _SHUFFLES, axis=1)])


def figure_of(metric: str, k: int) -> Figure:
    """The `Figure` of a metric. It sums scores for `score`, and passes for any other."""
    from scipy.special import comb as ways

    figures: dict[str, Figure] = {
        "pass_hat_k": lambda passes, n: ways(passes, k) / comb(n, k),
        "pass_at_k": lambda passes, n: 1 - ways(n - passes, k) / comb(n, k),
    }
    return figures.get(metric, lambda total, n: total / n)


def correlation(xs: Sequence[float], ys: Sequence[float]) -> dict[str, object] | None:
    """Pearson's r. None for fewer than three points, or where one side does not vary."""
    if len(xs) < 3 or any(max(side) - min(side) < 1e-9 for side in (xs, ys)):
        return None
    from scipy import stats

    result = stats.pearsonr(xs, ys)
    low, high = result.confidence_interval(1 - ALPHA)
    return {
        "r": float(result.statistic),
        "interval": (float(low), float(high)),
        "p_value": float(result.pvalue),
        "models": len(xs),
    }


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's kappa of two judges' yes-or-no verdicts. None if chance explains any agreement."""
    first, second = (sum(side) / len(pairs) for side in zip(*pairs, strict=True))
    chance = first * second + (1 - first) * (1 - second)
    agreed = sum(a == b for a, b in pairs) / len(pairs)
    return (agreed - chance) / (1 - chance) if chance < 1 else None
