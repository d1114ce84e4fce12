"""Reads back what `screen` decided about a candidate."""

from typing import Any

from pytest_claw.files import read_data
from pytest_claw.release.signals_folder import SignalsFolder

STAYING = ("kept", "hard")
"""The verdicts with which a candidate may go into a release."""


def screening_records(snapshot: SignalsFolder) -> dict[str, dict[str, Any]]:
    """Each screened candidate's record, by name."""
    match read_data(snapshot.screening_file) if snapshot.screening_file.exists() else None:
        case {"candidates": dict(records)}:
            return {name: record for name, record in records.items() if isinstance(record, dict)}
    return {}
