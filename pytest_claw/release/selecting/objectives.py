"""What makes one task a better choice than another, judged by the pilots' results."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pytest_claw.release.selecting.milp import Floats

SOFTNESS = 0.1
"""How far another model's score may be expected to lie from a pilot's."""
HEADROOM = 0.1
"""The share of a release that is reserved for tasks that no pilot passes."""


@dataclass(frozen=True)
class Objective:
    gains: Floats
    """Each task's value. The selection has the greatest sum."""
    tie_breaks: Floats
    headroom: float


def information(passes: Floats, margins: Floats) -> Objective:
    """Prefers the tasks whose outcome for a new model is least certain.

    Rows are tasks, and columns the pilots, strongest first. A margin is a score less the threshold.
    """
    chance = expit(margins / SOFTNESS).mean(axis=1)
    return Objective((chance * (1 - chance)).round(4), _order_gains(passes), HEADROOM)


def paper(passes: Floats, margins: Floats) -> Objective:
    """Prefers the tasks that order the pilots as given, and then those nearest the threshold."""
    return Objective(_order_gains(passes), -np.abs(margins).mean(axis=1), 0)


def _order_gains(passes: Floats) -> Floats:
    """Each task's sum of p_a - p_b over the pilots a before b."""
    pilots = passes.shape[1]
    # The i-th pilot comes before pilots - 1 - i others, and after i.
    return np.asarray(passes @ (pilots - 1 - 2.0 * np.arange(pilots)))


OBJECTIVES = {"information": information, "paper": paper}
