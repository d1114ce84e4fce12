import re

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, softened

READ = """["adults", "children", "total", "message"].map(id => {
  const element = document.getElementById(id);
  const shown = element?.checkVisibility({opacityProperty: true, visibilityProperty: true});
  return shown ? String(element.value ?? element.innerText) : "";
})"""
# Other orders than the demo's: the clicks, and then adults, children, total and message.
STEPS = {
    "empty": (["adult-minus"], (0, 0, 0, "")),
    "alone": (["child-plus", "child-plus", "book"], (0, 2, 14, "children need an adult")),
    "family": (["adult-plus"], (1, 2, 26, "")),
    "tour": (["tour"], (1, 2, 35, "")),
    "group": (["adult-plus"], (2, 2, 46.2, "group discount applied")),
    "full": (["child-plus"] * 3, (2, 4, 64.8, "up to 6 tickets per order")),
    "fewer": (["child-minus", "child-minus", "adult-minus", "tour"], (1, 2, 26, "")),
    "booked": (["book"], (1, 2, 26, "booked 3 tickets")),
}


def number(text):
    found = re.search(r"-?\d+(\.\d+)?", text)
    return found and float(found[0])


@pytest.fixture
def page(media):
    return media.open("tickets.html", width=480, height=400)


@pytest.fixture
def first_look(page):
    return page.screenshot()


@pytest.fixture
def seen(page, first_look):
    states = {}
    for step, (clicks, _) in STEPS.items():
        for control in clicks:
            if control == "tour":  # A styled checkbox may be hidden behind its label.
                page.evaluate('document.getElementById("tour").click()')
            else:
                page.click(f"#{control}")
        page.advance(0.3)
        *figures, message = page.evaluate(READ)
        states[step] = (*map(number, figures), " ".join(message.lower().split()).rstrip(".!"))
    return states


def check(seen, *steps):
    assert {step: seen[step] for step in steps} == {step: STEPS[step][1] for step in steps}


@may_change
def scope(allow):
    """Only new files."""


@rubric
def counts_and_prices(seen):
    """An adult costs $12 and a child $7, and a count stops at 0."""
    check(seen, "empty", "family")


@rubric
def children_need_an_adult(seen):
    """Children alone get the warning, and cannot book."""
    check(seen, "alone")


@rubric
def prices_the_tour(seen):
    """The tour costs $3 a person."""
    check(seen, "tour")


@rubric
def discounts_groups(seen):
    """From four tickets on, the tickets but not the tour are 10% cheaper."""
    check(seen, "group", "fewer")


@rubric
def limits_and_books(seen):
    """A seventh ticket is refused, and booking says how many were booked."""
    check(seen, "full", "booked")


@rubric(weight=4)
def behaves_the_same_throughout(seen):
    """No count, amount or message is wrong."""
    check(seen, *STEPS)


@rubric.gate
def looks_like_the_demo(media, judge, first_look):
    """The empty form looks like the demo's."""
    verdict = judge.score(
        "The page has the demo's layout, colours and labels, and a grey Book button. Ignore the "
        "mouse pointer and the typeface.",
        *("Page:", first_look, "Demo:", media.reference.frame("demo.mp4", 0)),
    )
    return softened(verdict)
