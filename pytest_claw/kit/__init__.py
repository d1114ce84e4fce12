"""What the generators, graders and solutions of several tasks have in common.

A frozen release takes its own copy of this package. So its modules import each other relatively,
and nothing else of pytest-claw.
"""

from .deliverables import near, number, read_figures, read_object, read_rows
from .filler import Filler, drawn
from .paging import all_items

__all__ = [
    "Filler",
    "all_items",
    "drawn",
    "near",
    "number",
    "read_figures",
    "read_object",
    "read_rows",
]
