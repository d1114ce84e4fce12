"""Whether a subset of tasks ranks models as all the tasks do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_claw.release.selecting.milp import Floats

RANDOM_SUBSETS = 1000
FEWEST_MODELS = 3


def standings(values: Floats) -> Floats:
    """For each pair of models, 1 if the first is ahead, -1 if behind, and 0 for a tie.

    `values` is indexed by task, model and metric. The second metric breaks the first's ties.
    """
    means = values.mean(axis=0).round(9)
    first, second = np.triu_indices(len(means), 1)
    signs = np.sign(means[first] - means[second])
    return np.asarray(np.where(signs[:, 0] != 0, signs[:, 0], signs[:, 1]))


def kendall_tau(ours: Floats, theirs: Floats) -> float:
    """Kendall's tau-b of two standings, or 0 if all models tie in one of them."""
    untied = np.count_nonzero(ours) * np.count_nonzero(theirs)
    return float(ours @ theirs / np.sqrt(untied)) if untied else 0.0


def agreement(values: Floats, chosen: NDArray[np.intp]) -> dict[str, Any] | None:
    """Compares the chosen tasks' ranking with random subsets'. None if there is no ranking."""
    if values.shape[1] < FEWEST_MODELS or not (full := standings(values)).any():
        return None
    rng = np.random.default_rng(0)
    draws = (rng.choice(len(values), len(chosen), replace=False) for _ in range(RANDOM_SUBSETS))
    random = np.array([kendall_tau(standings(values[rows]), full) for rows in draws])
    tau = kendall_tau(standings(values[chosen]), full)
    return {
        "kendall_tau": tau,
        "random": {
            "subsets": RANDOM_SUBSETS,
            "mean": float(random.mean()),
            "middle_90": np.quantile(random, [0.05, 0.95]).tolist(),
            "at_least_as_good": float((random >= tau - 1e-9).mean()),
        },
    }
