import json
from dataclasses import dataclass

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, softened

# The middle of each phrase in the mockups.
DESKTOP = {
    "Inkwell": (67, 30),
    "Sign in": (936, 30),
    "Pick your plan": (500, 116),
    "Most popular": (574, 172),
    "Solo": (112, 250),
    "$7": (109, 294),
    "Start free": (196, 450),
    "Studio": (405, 250),
    "$19": (402, 294),
    "Try for 21 days": (500, 450),
    "Agency": (734, 250),
    "$46": (726, 294),
    "Client portals": (745, 394),
    "Talk to us": (804, 450),
}
PHONE = {
    "Inkwell": (67, 30),
    "Pick your plan": (200, 116),
    "Most popular": (294, 172),
    "Solo": (76, 498),
    "$7": (73, 542),
    "Start free": (200, 670),
    "Studio": (85, 206),
    "$19": (82, 250),
    "Try for 21 days": (200, 406),
    "Agency": (90, 762),
    "$46": (82, 806),
    "Client portals": (101, 906),
    "Talk to us": (200, 962),
}
SMALL_PRINT = [
    *["3 notebooks", "2 GB of files", "40 notebooks", "75 GB of files", "Version history"],
    *["No notebook limit", "600 GB of files", "Prices are per month, before tax"],
]
DESKTOP_ONLY = ["Templates", "Sign in", "Offline editing"]
PHRASES = sorted({*DESKTOP, *SMALL_PRINT, *DESKTOP_ONLY})
# Well inside the header, the background, two cards and their buttons.
SWATCHES = [(300, 30), (30, 400), (280, 270), (590, 290), (125, 450), (410, 450)]

# Measures the letters themselves, so that it does not matter which elements hold them.
LOCATE = """(phrases => {
  const letters = [], walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let node; node = walker.nextNode();)
    if (node.parentElement.checkVisibility({opacityProperty: true, visibilityProperty: true}))
      for (const found of node.data.matchAll(/[!-~]/g)) letters.push([found[0], node, found.index]);
  const text = letters.map(letter => letter[0]).join("").toLowerCase(), places = {};
  for (const phrase of phrases) {
    const wanted = phrase.replaceAll(" ", "").toLowerCase(), start = text.indexOf(wanted);
    if (start < 0) continue;
    const range = new Range(), first = letters[start], last = letters[start + wanted.length - 1];
    range.setStart(first[1], first[2]);
    range.setEnd(last[1], last[2] + 1);
    const box = range.getBoundingClientRect();
    if (box.width && box.right > 0 && box.left < innerWidth)
      places[phrase] = [box.x + box.width / 2, box.y + box.height / 2];
  }
  return places;
})"""
HAS_PICTURES = """[...document.querySelectorAll("*")].some(element =>
  element.matches("img, image, canvas, video, object, embed, iframe") ||
  [null, "::before", "::after"].map(part => getComputedStyle(element, part))
    .some(style => (style.backgroundImage + style.content).includes("url(")))"""


@dataclass
class View:
    places: dict
    picture: bytes
    has_pictures: bool


def view(page):
    page.advance(0.5)
    places = page.evaluate(f"{LOCATE}({json.dumps(PHRASES)})")
    return View(places, page.screenshot(), page.evaluate(HAS_PICTURES))


@pytest.fixture
def page(media):
    return media.open("pricing.html", width=1000, height=640)


@pytest.fixture
def desktop(page):
    return view(page)


@pytest.fixture
def phone(page, desktop):
    page.resize(400, 1080)
    return view(page)


@pytest.fixture
def mockup(media):
    return media.reference.image("desktop.png")


def share_in_place(found, wanted):
    return sum(
        phrase in found and found[phrase] == pytest.approx(place, abs=15)
        for phrase, place in wanted.items()
    ) / len(wanted)


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def is_text_and_css(desktop, phone):
    """The page does not show a picture of itself."""
    assert not desktop.has_pictures
    assert not phone.has_pictures


@rubric(weight=5)
def has_the_words(desktop):
    """The names, prices and small print are all there."""
    assert set(PHRASES) - set(desktop.places) == set()


@rubric(weight=2)
def is_laid_out_for_a_desktop(desktop):
    """The text is where the desktop mockup has it."""
    return share_in_place(desktop.places, DESKTOP)


@rubric(weight=2)
def is_laid_out_for_a_phone(phone):
    """The cards are stacked as in the phone mockup, with Studio first."""
    return share_in_place(phone.places, PHONE)


@rubric(weight=2)
def shows_less_on_a_phone(phone):
    """The links and the struck-out line are gone, and the small print stays."""
    assert not set(DESKTOP_ONLY) & set(phone.places)
    assert set(SMALL_PRINT) <= set(phone.places)


@rubric.gate
def matches_both_mockups(media, desktop, phone, mockup):
    """The colours agree, and at most a few phrases are out of place. Otherwise, half marks."""
    placed = min(share_in_place(desktop.places, DESKTOP), share_in_place(phone.places, PHONE))
    alike = all(
        media.color(desktop.picture, *spot) == pytest.approx(media.color(mockup, *spot), abs=30)
        for spot in SWATCHES
    )
    return 1 if placed >= 0.8 and alike else 0.5


@rubric.gate
def has_the_finish(judge, desktop, mockup):
    """The details look like the mockup's."""
    verdict = judge.score(
        "The page has the mockup's details: rounded cards, pill buttons, a yellow badge across the "
        "top edge of the green card, bold prices, and 'Offline editing' grey and struck through.",
        *("Page:", desktop.picture, "Mockup:", mockup),
    )
    return softened(verdict)
