import random

import pytest
from PIL import Image

from pytest_claw.media import programs
from pytest_claw.media.compare import image_difference, time_overlap
from pytest_claw.media.confined import MediaError
from pytest_claw.media.pictures import decode, for_model
from tests.media.samples import BLUE, RED, encoded, opened, plain


def test_difference_is_the_share_of_changed_pixels():
    changed = Image.new("RGB", (64, 64), RED)
    changed.paste(BLUE, (0, 0, 32, 32))
    changed.paste((235, 0, 0), (32, 32, 64, 64))
    assert image_difference(plain(RED), encoded(changed)) == 0.25
    assert image_difference(plain(RED), encoded(changed), tolerance=19) == 0.5
    assert image_difference(plain(RED), plain(RED, (32, 32))) == 1
    assert image_difference(plain(RED), plain(RED, (32, 32)), resize=True) == 0


def test_overlap_agrees_with_counting_seconds():
    generator = random.Random(0)
    for _ in range(300):
        sides = [
            [sorted(generator.sample(range(30), 2)) for _ in range(generator.randint(1, 4))]
            for _ in "ab"
        ]
        left, right = ({s for pair in side for s in range(*pair)} for side in sides)
        assert time_overlap(*sides) == pytest.approx(len(left & right) / len(left | right))


def test_overlap_of_clock_times_and_of_nothing():
    assert time_overlap(["1:00", "0:01:10.0"], (65, 70)) == 0.5
    assert time_overlap([], (1, 2)) == time_overlap([], []) == 0


@pytest.mark.parametrize(
    "bad", [None, "1-2", [2, 1], [1], [0, "nan"], [0, 1e999], [-1, 2], [True, 2]]
)
def test_an_invalid_time_range_fails_the_item(bad):
    with pytest.raises(AssertionError):
        time_overlap(bad, (1, 2))


def test_damaged_bytes_give_a_valid_picture_or_a_media_error():
    generator, refused = random.Random(0), 0
    noise = Image.frombytes("RGB", (40, 40), generator.randbytes(4800))
    for kind in ("PNG", "JPEG", "PPM") * 100:
        content = bytearray(encoded(noise, kind))
        content[generator.randrange(200)] = generator.randrange(256)
        try:
            assert max(opened(for_model(decode(bytes(content)))).size) <= 2000
        except MediaError:
            refused += 1
    assert 0 < refused < 300


def test_noise_is_compressed_to_fit_and_a_decompression_bomb_is_refused():
    noise = Image.frombytes("RGB", (600, 600), random.Random(0).randbytes(600 * 600 * 3))
    assert len(for_model(noise, 20_000)) <= 20_000
    with pytest.raises(MediaError, match="pixels"):
        decode(encoded(Image.new("1", (6000, 6000))))


def test_sixteen_bit_grey_keeps_its_shade():
    grey = encoded(Image.new("I;16", (4, 4), 128 * 257))
    assert decode(grey).getpixel((0, 0)) == (128, 128, 128)


def test_the_needed_programs_follow_from_the_task():
    assert programs.needed([], ["notes.txt"], False, "你好") == ()
    assert programs.needed(["git"], ["A.PDF"], False, "") == ("git", *programs.FOR_PDF)
    browser = programs.needed(["google-chrome"], [], False, "你好")
    assert browser == (programs.CHROMIUM, "python3", programs.CHINESE_FONT)
