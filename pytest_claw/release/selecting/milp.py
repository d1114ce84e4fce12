"""The mixed-integer linear program that picks a release's tasks."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from pytest_claw.errors import ClawError, InputError

Floats = NDArray[np.float64]
_SLACK = 1e-9
_PRECISION = 1e4
"""HiGHS stops within 1e-6 of the optimum, so the goals are scaled up."""


@dataclass(frozen=True)
class Quota:
    least: int
    most: int


def quotas(
    families: Sequence[str], size: int, shares: Mapping[str, float] | None, tolerance: float
) -> dict[str, Quota]:
    """How many tasks each family may have. An InputError names a constraint that cannot hold."""
    supply = Counter(families)
    named = [family for family in supply if family]
    if size > len(families):
        raise InputError(
            f"Infeasible: the size constraint asks for {size:,} tasks, and there are only "
            f"{len(families):,} candidates."
        )
    if size < len(named):
        raise InputError(
            f"Infeasible: the constraint of at least one task per family needs {len(named)} "
            f"tasks, and the size is {size}. Raise --size to {len(named)} or more."
        )
    if shares is None:
        return {family: Quota(int(bool(family)), count) for family, count in supply.items()}
    found = _share_quotas(supply, size, shares, tolerance)
    if isinstance(found, str):
        steps = (step / 100 for step in range(101))
        enough = next(t for t in steps if isinstance(_share_quotas(supply, size, shares, t), dict))
        raise InputError(
            f"Infeasible: the share constraint fails at a tolerance of {tolerance:.3g}: {found}. "
            "Run `claw release expand` again, which tops up the families that fall short, and "
            f"screen again. Or change --size, or use --tolerance={enough:g}."
        )
    return found


def _share_quotas(
    supply: Counter[str], size: int, shares: Mapping[str, float], tolerance: float
) -> dict[str, Quota] | str:
    """The quotas, or why there are none. Families do not overlap, so these tests are exact."""
    found = {}
    for family in {**shares, **supply}:
        share = shares.get(family, 0.0)
        least = max(math.ceil((share - tolerance) * size - _SLACK), min(supply[family], 1))
        most = math.floor((share + tolerance) * size + _SLACK)
        said = f"the family {family!r}, with a share of {share:.1%}, needs at least {least}"
        if least > supply[family]:
            return f"{said} of the {size} tasks, and has {supply[family]} among the candidates"
        if least > most:
            return f"{said} of the {size} tasks, and may have at most {most}"
        found[family] = Quota(least, min(most, supply[family]))
    if (needed := sum(quota.least for quota in found.values())) > size:
        return f"the families' lower bounds add up to {needed}, and the size is {size}"
    if (allowed := sum(quota.most for quota in found.values())) < size:
        return f"the families' upper bounds add up to {allowed}, and the size is {size}"
    return found


def solve(
    goals: Sequence[tuple[Floats, float]],
    families: Sequence[str],
    size: int,
    limits: Mapping[str, Quota],
) -> NDArray[np.intp]:
    """The rows that meet the goals best. A goal has a value for each row, and a sum that suffices.

    Each goal's sum is raised as far as the earlier goals allow.
    """
    rows = {family: row for row, family in enumerate(limits)}
    ones = np.ones(len(families))
    places = (np.array([rows[family] for family in families]), np.arange(len(families)))
    members = csr_array((ones, places), shape=(len(rows), len(families)))
    least, most = zip(*((quota.least, quota.most) for quota in limits.values()), strict=True)
    constraints = [LinearConstraint(ones, size, size), LinearConstraint(members, least, most)]
    for values, enough in goals:
        scaled = values * _PRECISION
        chosen = _maximise(scaled, constraints)
        reached = min(scaled[chosen].sum(), enough * _PRECISION)
        constraints.append(LinearConstraint(scaled, reached - 1e-5, np.inf))
    return chosen


def _maximise(values: Floats, constraints: list[LinearConstraint]) -> NDArray[np.intp]:
    # The relaxation is already integral, so presolve would only add time that grows quadratically.
    result = milp(
        -values,
        integrality=np.ones(len(values), int),
        bounds=Bounds(0, 1),
        constraints=constraints,
        options={"mip_rel_gap": 0, "presolve": False},
    )
    if not result.success or result.x is None:
        raise ClawError(f"The solver found no optimum: {result.message}")
    return np.flatnonzero(result.x > 0.5)
