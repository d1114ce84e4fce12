import io

import pytest
from PIL import Image, ImageChops

from pytest_claw import rubric
from pytest_claw.kit import may_change, softened

ORANGE, BLUE, GREEN, PURPLE = (240, 120, 24), (30, 80, 220), (30, 160, 70), (180, 30, 180)
# By second: the ball's middle, the middle of the hand, the bar's right end, and the square.
MOMENTS = {
    0.4: ((82, 140), (281, 131), 83, False),
    1.4: ((130, 50), (339, 149), 189, False),
    2.05: ((174, 132), (305, 110), 259, False),
    2.65: ((194, 200), (283, 154), 323, True),
    3.3: ((125, 200), (334, 158), 264, False),
    4.8: ((114, 80), (292, 164), 125, False),
}


@pytest.fixture
def page(media):
    return media.open("loader.svg", width=400, height=300)


@pytest.fixture
def frames(page):
    shots, now = {}, 0
    for second in MOMENTS:
        page.advance(second - now)
        shots[second], now = page.screenshot(), second
    return shots


def box_of(color, frame):
    """Goes by the pixels, so that the shapes may be made in any way."""
    picture = Image.open(io.BytesIO(frame)).convert("RGB")
    red, green, blue = ImageChops.difference(picture, Image.new("RGB", picture.size, color)).split()
    distance = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return distance.point(lambda level: 255 * (level < 55)).getbbox()


def is_at(place, box):
    middle = box and ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
    return middle == pytest.approx(place, abs=12)


@pytest.fixture
def right(frames):
    """For each part, whether it is right at each moment."""
    parts = {"ball": [], "hand": [], "bar": [], "square": []}
    for second, (ball, hand, end, lit) in MOMENTS.items():
        frame = frames[second]
        square = box_of(PURPLE, frame)
        parts["ball"].append(is_at(ball, box_of(ORANGE, frame)))
        parts["hand"].append(is_at(hand, box_of(BLUE, frame)))
        parts["bar"].append(box_of(GREEN, frame) == pytest.approx((40, 255, end, 275), abs=12))
        parts["square"].append(is_at((45, 35), square) if lit else square is None)
    return parts


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def is_a_vector_drawing(page):
    """Nothing is embedded."""
    assert not page.elements("image, feImage, foreignObject, img, video")


@rubric(weight=2)
def the_ball_follows_its_path(right):
    """The ball goes round its triangle, and rests at the top."""
    return sum(right["ball"]) / len(MOMENTS)


@rubric(weight=2)
def the_hand_turns(right):
    """The hand turns anticlockwise, once in two seconds."""
    return sum(right["hand"]) / len(MOMENTS)


@rubric
def the_bar_fills_and_empties(right):
    """The bar fills in three seconds, and empties in one."""
    return sum(right["bar"]) / len(MOMENTS)


@rubric
def the_square_blinks(right):
    """The square shows only for its moment."""
    assert all(right["square"])


@rubric(weight=4)
def every_part_keeps_time(right):
    """No part is wrong at any moment, in the first round or the second."""
    assert [part for part, moments in right.items() if not all(moments)] == []


@rubric.gate
def looks_like_the_clip(media, judge, frames):
    """The shapes, the grey ring and the grey track look like the recording's."""
    verdict = judge.score(
        "The drawing has the recording's shapes, sizes and colours, with the grey ring and track.",
        *("Drawing:", frames[2.65], "Recording:", media.reference.frame("loader.mp4", 2.65)),
    )
    return softened(verdict)
