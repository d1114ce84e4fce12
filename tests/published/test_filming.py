"""A page is filmed as the published recorder films it, and alike every time."""

import pytest

from tests.media.conftest import media_backend  # noqa: F401 (a fixture)
from tests.published.pages import PAGES, STILL, film

pytestmark = pytest.mark.usefixtures("extra")


@pytest.mark.parametrize("name", [name for name in PAGES if name[:3] not in ("CSS", "not")])
def test_the_button_is_clicked_and_the_page_moves(media_backend, name):  # noqa: F811
    frames = film(media_backend, PAGES[name])
    assert len(set(frames)) == (1 if name in STILL else 10)
    if name == "oscillator's onended":
        assert film(media_backend, PAGES[name]) == frames
