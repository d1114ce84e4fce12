"""A page is filmed as the published recorder films it, and alike every time."""

import pytest

from tests.media.conftest import media_backend  # noqa: F401 (a fixture)
from tests.published.pages import PAGES, film

pytestmark = pytest.mark.usefixtures("extra")


@pytest.mark.parametrize(
    "name", ["audio clock", "button that slides in", "button enabled late", "button below the fold"]
)
def test_the_button_is_clicked_and_the_page_moves(media_backend, name):  # noqa: F811
    assert len(set(film(media_backend, PAGES[name]))) == 10


def test_a_page_that_sound_drives_gives_the_same_frames(media_backend):  # noqa: F811
    first, second = (film(media_backend, PAGES["oscillator's onended"]) for _ in range(2))
    assert (len(set(first)), first == second) == (10, True)
