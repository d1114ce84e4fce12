"""The two published suites, and the checkout that a task belongs to."""

from dataclasses import dataclass
from pathlib import Path

from pytest_claw.errors import InputError


@dataclass(frozen=True)
class Suite:
    package: str
    protocol: str


CLAW_EVAL = Suite("claw_eval", "claw-eval")
LIVE = Suite("liveclaw_500", "live")


@dataclass(frozen=True)
class Checkout:
    root: Path
    suite: Suite

    @property
    def package_folder(self) -> Path:
        return self.root / "src" / self.suite.package


def checkout_of(folder: Path) -> Checkout:
    checkout = _checkout_above(folder.resolve().parent)
    if checkout is None:
        raise InputError(
            f"{folder}: this is a task in the Claw-Eval format, but no folder above it has "
            "src/claw_eval or src/liveclaw_500. Keep it in its checkout, or link to it there."
        )
    return checkout


def _checkout_above(folder: Path) -> Checkout | None:
    places = (Checkout(root, s) for root in (folder, *folder.parents) for s in (CLAW_EVAL, LIVE))
    return next((place for place in places if (place.package_folder / "graders").is_dir()), None)
