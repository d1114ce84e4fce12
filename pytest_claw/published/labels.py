"""Groups, categories, families and surfaces, which the published files give only in part."""

import re
from typing import Any, TypedDict

from pytest_claw.published.suites import LIVE, Suite

_GROUPS = ("general", "multimodal", "multi-turn")
_CODE = {
    *("multimodal_webpage", "webpage_generation", "web_dev"),
    *("video_webpage", "video_edit", "video_chart", "video_image"),
}
# The suite does not say which dialogue has which subject. These match the published counts.
_SUBJECTS = {
    "stem": (4, 6, 11, 15, 17, 24, 27, 28, 29, 30),
    "social-science": (9, 10, 13, 14, 18, 19, 20, 22, 23, 25, 26, 33, 34),
    "business": (1, 2, 3, 5, 7, 8, 12, 16, 21, 31, 32, 35, 36, 37, 38),
}
_ONE_LETTER_FAMILIES = {"w": "shell", "a": "data", "c": "workflow", "d": "doc", "r": "research"}
_SPELLED_OUT = {
    "comm": "communication",
    "doc": "document",
    "fin": "finance",
    "mgmt": "management",
    "ops": "operations",
    "prodapp": "productivity",
    "sec": "security",
}


class Labels(TypedDict):
    group: str
    category: str
    family: str
    surface: str
    tags: list[str]


def labels_of(name: str, written: dict[str, Any], suite: Suite) -> Labels:
    return _live(name, written) if suite == LIVE else _claw_eval(name, written)


def _live(name: str, written: dict[str, Any]) -> Labels:
    prefix = re.match(r"ctb_([a-z]+)", name.lower())
    family = _ONE_LETTER_FAMILIES.get(prefix[1], prefix[1]) if prefix else ""
    return Labels(
        group="general",
        category=written.get("difficulty", "").lower(),
        family=family,
        surface="workspace" if family == "shell" else "service",
        tags=[_SPELLED_OUT[family]] if family in _SPELLED_OUT else [],
    )


def _claw_eval(name: str, written: dict[str, Any]) -> Labels:
    tags, topic = written.get("tags", []), written.get("category", "").lower()
    if written.get("user_agent", {}).get("enabled"):
        group, category, topic = "multi-turn", _subject(name), ""
    elif re.match(r"M\d", name):
        group, category = "multimodal", _medium(name, topic)
    else:
        group, category = "general", written.get("difficulty", "").lower()
    # Dialogues are tagged `general` too, which would make `-k general` select them.
    return Labels(
        group=group,
        category=category,
        family="" if topic in _GROUPS else topic,
        surface="service" if written.get("services") else "workspace",
        tags=[tag for tag in tags if tag not in _GROUPS],
    )


def _subject(name: str) -> str:
    number = re.match(r"C(\d+)", name)
    return next((s for s, known in _SUBJECTS.items() if number and int(number[1]) in known), "")


def _medium(name: str, topic: str) -> str:
    if topic in _CODE:
        return "code"
    return "video" if "video" in name else "doc-image"
