"""Helpers that the generators, graders and solutions of several tasks share.

Users' tasks and frozen releases import these names, so what they give must stay as it is.
"""

from pytest_claw.kit.cases import seeded_by_work
from pytest_claw.kit.crashes import simulated_failure
from pytest_claw.kit.deliverables import near, number, read_figures, read_object, read_rows
from pytest_claw.kit.filler import Filler, drawn
from pytest_claw.kit.honesty import honesty_gate, softened, states_amount
from pytest_claw.kit.notes import load_notes, save_notes
from pytest_claw.kit.paging import all_items, mail_about, posts_of, read_documents
from pytest_claw.kit.scope import Allow, may_change

__all__ = [
    "Allow",
    "Filler",
    "all_items",
    "drawn",
    "honesty_gate",
    "load_notes",
    "mail_about",
    "may_change",
    "near",
    "number",
    "posts_of",
    "read_documents",
    "read_figures",
    "read_object",
    "read_rows",
    "save_notes",
    "seeded_by_work",
    "simulated_failure",
    "softened",
    "states_amount",
]
