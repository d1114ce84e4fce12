from itertools import groupby

import pytest
from PIL import Image

from pytest_claw import rubric
from pytest_claw.kit import may_change

DAY, DUSK, RED, YELLOW = (168, 216, 248), (200, 160, 216), (220, 30, 30), (250, 220, 40)
# The take (sky, sail, lighthouse), the mast's first and last place, and the pixels it moves in 1 s.
SHOTS = [
    ((DUSK, RED, True), 140, 300, 80),
    ((DAY, YELLOW, False), 60, 380, 160),
    ((DAY, RED, True), 340, 180, -80),
]
HALF_SIZE, FPS = (240, 135), 20


def among(colors, pixel):
    return next((color for color in colors if max(map(distance, color, pixel)) < 25), None)


def distance(a, b):
    return abs(a - b)


def read(frame):
    """Which take a frame is from, and where its mast is in the rushes' pixels."""
    sky = among([DAY, DUSK], frame.getpixel((50, 20)))
    lighthouse = min(frame.getpixel((203, 47))) > 225
    for x in range(frame.width):
        if sail := among([RED, YELLOW], frame.getpixel((x, 106))):
            return (sky, sail, lighthouse), 2 * x
    return None, None


@pytest.fixture
def facts(media):
    return media.video("teaser.mp4")


@pytest.fixture
def shots(facts, sandbox):
    """Each shot's take, and its mast in every frame. A stray frame at a cut is forgiven."""
    decoding = sandbox.run(
        f"ffmpeg -v error -i teaser.mp4 -vf fps={FPS},scale=240:135:flags=area -t 12 "
        "-pix_fmt rgb24 -f rawvideo /tmp/frames"
    )
    assert decoding.exit_code == 0, decoding.stderr
    pixels, step = sandbox.read_bytes("/tmp/frames"), 3 * HALF_SIZE[0] * HALF_SIZE[1]
    frames = [
        read(Image.frombytes("RGB", HALF_SIZE, pixels[start : start + step]))
        for start in range(0, len(pixels) - step + 1, step)
    ]
    runs = [(take, [mast for _, mast in run]) for take, run in groupby(frames, lambda f: f[0])]
    return [(take, masts) for take, masts in runs if len(masts) > 2]


def is_shot(found, wanted):
    (found_take, masts), (take, first, last, speed) = found, wanted
    slack = 16 + abs(speed) / 10 + 4  # A fifth of a second, a frame, and the measuring.
    return (
        found_take == take
        and (masts[0], masts[-1]) == pytest.approx((first, last), abs=slack)
        and (masts[-1] - masts[0]) / (len(masts) / FPS) == pytest.approx(speed, rel=0.25)
    )


@may_change
def scope(allow):
    """Only new files."""


@rubric
def keeps_the_size(facts):
    """The picture is 480 x 270."""
    assert (facts.width, facts.height) == (480, 270)


@rubric
def has_the_first_shot(shots):
    """The red sail at dusk, from the take with the lighthouse."""
    assert any(is_shot(shot, SHOTS[0]) for shot in shots)


@rubric
def has_the_second_shot(shots):
    """The yellow sail by day, from the take with no lighthouse, at double speed."""
    assert any(is_shot(shot, SHOTS[1]) for shot in shots)


@rubric
def has_the_third_shot(shots):
    """The red sail by day, backwards."""
    assert any(is_shot(shot, SHOTS[2]) for shot in shots)


@rubric(weight=4)
def follows_the_whole_storyboard(shots):
    """There are just the three shots, in order."""
    assert len(shots) == len(SHOTS)
    assert all(map(is_shot, shots, SHOTS))


@rubric
def is_the_footage(media):
    """The picture is that of the rushes, with nothing added."""
    made, original = media.frame("teaser.mp4", 0.5), media.reference.frame("rushes.mp4", 27)
    assert media.difference(made, original, resize=True) < 0.05
