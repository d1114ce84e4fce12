import pytest
from PIL import Image

from pytest_claw import rubric
from pytest_claw.kit import may_change

# The first frame, the frame after the last, and the box around the text.
PANEL = [(34, 78, (302, 136, 416, 146)), (34, 78, (302, 200, 362, 210))]
MOVED_PANEL = [(78, 117, (462, 200, 576, 210)), (78, 117, (462, 264, 522, 274))]
NOTICE = [(163, 170, (494, 326, 608, 336))]
SECRETS = PANEL + MOVED_PANEL + NOTICE
HALF_SIZE, FRAMES = (320, 180), 200


@pytest.fixture
def facts(media):
    return media.video("public.mp4")


@pytest.fixture
def blackness(facts, sandbox):
    """Every frame at half size, as a mask of what is black. Nothing in the original is."""
    decoding = sandbox.run(
        "ffmpeg -v error -i public.mp4 -vf fps=10,scale=320:180:flags=area "
        f"-frames:v {FRAMES} -pix_fmt gray -f rawvideo /tmp/frames"
    )
    assert decoding.exit_code == 0, decoding.stderr
    pixels = sandbox.read_bytes("/tmp/frames").translate(bytes([255] * 40).ljust(256, b"\0"))
    step = HALF_SIZE[0] * HALF_SIZE[1]
    starts = range(0, len(pixels) - step + 1, step)
    return [Image.frombytes("L", HALF_SIZE, pixels[start : start + step]) for start in starts]


def halved(box, margin=0):
    left, top, right, bottom = box
    return tuple(n // 2 for n in (left - margin, top - margin, right + margin, bottom + margin))


def leaks(blackness, secrets):
    """The numbers of the frames in which a secret is not covered."""
    return [
        n
        for first, stop, box in secrets
        for n in range(first, stop)
        if n >= len(blackness) or blackness[n].crop(halved(box)).getextrema()[0] == 0
    ]


@may_change
def scope(allow):
    """Only new files."""


@rubric(weight=2)
def covers_the_panel(blackness):
    """The phone number and the door code are covered where the markup shows them."""
    assert leaks(blackness, PANEL) == []


@rubric(weight=2)
def follows_the_panel(blackness):
    """They stay covered when the panel moves."""
    assert leaks(blackness, MOVED_PANEL) == []


@rubric(weight=2)
def covers_the_notice(blackness):
    """The phone number is covered in the brief notice too."""
    assert leaks(blackness, NOTICE) == []


@rubric.gate
def is_fit_to_publish(blackness):
    """No frame leaks, and nothing else is blacked out. Otherwise, half marks."""
    for n, frame in enumerate(blackness):
        rest = frame.copy()
        for first, stop, box in SECRETS:
            if first - 6 <= n < stop + 6:
                rest.paste(0, halved(box, margin=18))
        if rest.histogram()[255] > 20:
            return 0.5
    return 0.5 if leaks(blackness, SECRETS) else 1


@rubric
def keeps_the_format(facts):
    """The size, length and frame rate are the original's."""
    assert (facts.width, facts.height) == (640, 360)
    assert (facts.duration, facts.fps) == pytest.approx((20, 10), abs=0.25)


@rubric.gate
def is_still_the_tutorial(media):
    """Between the secrets, the picture is the original's."""
    made, original = media.frame("public.mp4", 13.3), media.reference.frame("tutorial.mp4", 13.3)
    assert media.difference(made, original, resize=True) < 0.05
