from typing import Any

from flask import abort

from pytest_claw import Service

service = Service("greenhouse")


@service.tool
def list_beds(state: dict[str, Any]) -> Any:
    """Each bed's soil moisture, in percent."""
    return state["moisture"]


@service.tool
def water(state: dict[str, Any], bed: str) -> str:
    """Water one bed."""
    if bed not in state["moisture"]:
        abort(404, f"There is no bed {bed}.")
    state["watered"].append(bed)
    return "Watered."


@service.tool
def clear(state: dict[str, Any], bed: str) -> str:
    """Pull up everything in a bed."""
    state["moisture"].pop(bed, None)
    return "Cleared."
