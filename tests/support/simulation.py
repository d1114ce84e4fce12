"""Simulated agents whose true figures are known, for checking intervals and comparisons."""

from dataclasses import dataclass

import numpy as np

from pytest_claw.reporting.figures.statistics import (
    Trials,
    change_on_these_tasks,
    figure_of,
    interval,
    paired_change,
)

K = 3


@dataclass(frozen=True)
class Agent:
    """Each task has its own chance of a pass, drawn from Beta(a, b), so its trials correlate."""

    a: float
    b: float

    def chances(self, rng, tasks):
        return rng.beta(self.a, self.b, tasks)

    def truth(self):
        def always(a, b):
            return float(np.prod([(a + i) / (a + b + i) for i in range(K)]))

        passing = self.a / (self.a + self.b)
        return {
            "score": passing * 0.875 + (1 - passing) * 0.375,
            "pass_at_k": 1 - always(self.b, self.a),
            "pass_hat_k": always(self.a, self.b),
        }


AGENTS = {"weak": Agent(0.4, 0.8), "middling": Agent(0.8, 0.6), "strong": Agent(1.2, 0.35)}


def trials(rng, chances):
    """Each task's passes, and its scores."""
    shape = (len(chances), K)
    passed = rng.random(shape) < chances[:, None]
    return passed, np.where(passed, rng.uniform(0.75, 1, shape), rng.uniform(0, 0.75, shape))


def run(rng, chances):
    """Each metric's value on each task."""
    passed, scores = trials(rng, chances)
    values = {"score": scores.mean(1), "pass_at_k": passed.any(1), "pass_hat_k": passed.all(1)}
    return {name: column.astype(float).tolist() for name, column in values.items()}


def coverage(agent, tasks, repeats, seed=0):
    rng, truth = np.random.default_rng(seed), agent.truth()
    covered = dict.fromkeys(truth, 0)
    for _ in range(repeats):
        for name, values in run(rng, agent.chances(rng, tasks)).items():
            low, high = interval(values)
            covered[name] += low <= truth[name] <= high
    return {name: hits / repeats for name, hits in covered.items()}


def comparisons(agent, tasks, repeats, metric, handicap=0.0, seed=0):
    """Of the agent against itself, with its chances cut by the share `handicap`."""
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        chances = agent.chances(rng, tasks)
        yield paired_change(run(rng, chances)[metric], run(rng, chances * (1 - handicap))[metric])


def alarms(agent, tasks, repeats, metric="score", broken=0, seed=0):
    """How often B is called worse, if it never passes `broken` tasks that A always passes."""
    rng, figure, worse = np.random.default_rng(seed), figure_of(metric, K), 0
    for _ in range(repeats):
        before = agent.chances(rng, tasks)
        after = before.copy()
        before[:broken], after[:broken] = 1, 0
        a, b = trials(rng, before), trials(rng, after)
        columns = a[metric == "score"], b[metric == "score"], np.hstack([a[0], b[0]])
        paired = map(Trials, *(column.tolist() for column in columns))
        worse += change_on_these_tasks(paired, figure)[0] == "worse"
    return worse / repeats
