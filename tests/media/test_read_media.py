import base64
import io
import random

import pytest
from PIL import Image

from tests.media.samples import BLUE, RED, WHITE, encoded, number_in, numbered_pdf, opened, plain


def shown(reply):
    assert reply.status == 200, reply.body
    return [number_in(image) for image in reply.images]


@pytest.mark.parametrize(
    ("args", "tenths"),
    [
        ({"start_time": 7, "max_frames": 1}, [70]),
        ({"start_time": 7.09, "end_time": 7.09}, [70]),
        ({"start_time": 2, "end_time": 3, "fps": 5}, [20, 22, 24, 26, 28, 30]),
        ({"start_time": 8}, [80, 90]),
        ({"start_time": 10}, [99]),
        ({"fps": 0.25, "end_time": 500}, [0, 40, 80]),
        ({"max_frames": 3}, [0, 49, 99]),
    ],
)
def test_frames_show_the_time_asked_for(box, use, clock, args, tenths):
    box.write_bytes("clock.mp4", clock)
    reply = use("ReadMedia", path="clock.mp4", **args)
    assert shown(reply) == tenths
    assert reply.body["duration"] == 10
    assert len(reply.body["images"]) == len(tenths)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("clock.mkv", []),
        ("clock.ts", ["-c:v", "libx264", "-g", "40"]),
        ("clock.gif", []),
        ("live.webm", ["-c:v", "libvpx", "-deadline", "realtime", "-live", "1"]),
    ],
)
def test_frames_are_read_from_other_video_containers(box, use, make_video, name, options):
    box.write_bytes(name, make_video(name, options=options))
    reply = use("ReadMedia", path=name, start_time=6.5, end_time=7, fps=2)
    assert shown(reply) == [65, 70]
    assert reply.body["duration"] == pytest.approx(10, abs=0.01)


def test_a_slide_show_gives_the_slide_on_screen(box, use, make_video):
    box.write_bytes("slides.mp4", make_video("slides.mp4", seconds=20, fps=0.2))
    assert shown(use("ReadMedia", path="slides.mp4", start_time=9, fps=0.2)) == [50, 100, 150]


def test_a_rotated_video_keeps_its_shape(box, use, clock):
    box.write_bytes("a.mp4", clock)
    box.run(
        "ffmpeg -display_rotation 90 -i a.mp4 -c copy b.mp4 ||"
        "ffmpeg -i a.mp4 -c copy -metadata:s:v rotate=90 b.mp4"
    )
    reply = use("ReadMedia", path="b.mp4", max_frames=1, screen_size="140 x 140")
    assert opened(reply.images[0]).size == (80, 140)


@pytest.mark.parametrize(
    ("pages", "numbers"), [("3", [3]), ("2-3, 12", [2, 3, 12]), ("11-", [11, 12]), ("12–99", [12])]
)
def test_the_chosen_pdf_pages_are_shown(box, use, pages, numbers):
    box.write_bytes("a.pdf", numbered_pdf(12))
    reply = use("Read", file_path="a.pdf", pages=pages)
    assert shown(reply) == numbers
    assert reply.body["text_by_page"] == {str(n): f"Page {n}" for n in numbers}
    assert reply.body["total_pages"] == 12


def test_pages_past_the_limit_are_mentioned(box, use):
    box.write_bytes("a.pdf", numbered_pdf(500))
    reply = use("ReadMedia", path="a.pdf", pages="499-500,1-400", max_frames=2)
    assert shown(reply) == [499, 500]
    assert "Choose others" in reply.body["note"]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_images_are_known_by_content_whatever_their_name(box, use, kind):
    name = "-i 图:%d $(x).txt"
    box.write_bytes(name, plain(RED, (120, 80), kind))
    [image] = use("Read", file_path=name).images
    assert opened(image).size == (120, 80)
    assert opened(image).getpixel((60, 40)) == pytest.approx(RED, abs=4)


def test_a_gif_of_two_frames_is_a_video(box, use):
    red, blue = (Image.new("RGB", (80, 60), color) for color in (RED, BLUE))
    red.save(file := io.BytesIO(), "GIF", save_all=True, append_images=[blue], duration=1000)
    box.write_bytes("blink.gif", file.getvalue())
    reply = use("ReadMedia", path="blink.gif")
    assert [opened(image).getpixel((9, 9)) for image in reply.images] == [
        pytest.approx(color, abs=4) for color in (RED, BLUE)
    ]


def test_a_photo_is_turned_upright(box, use):
    photo, exif = Image.new("RGB", (120, 80), RED), Image.Exif()
    photo.paste(BLUE, (0, 0, 60, 80))
    exif[0x0112] = 6
    box.write_bytes("a.jpg", encoded(photo, "JPEG", exif=exif))
    reply = use("Read", file_path="a.jpg")
    assert (reply.body["width"], reply.body["height"]) == opened(reply.images[0]).size == (80, 120)
    assert opened(reply.images[0]).getpixel((40, 20)) == pytest.approx(BLUE, abs=4)


def test_a_thin_transparent_image_is_put_on_white_and_padded(box, use):
    box.write_bytes("a.png", encoded(Image.new("RGBA", (5000, 1), (0, 0, 0, 0))))
    picture = opened(use("Read", file_path="a.png").images[0])
    assert picture.size == (2000, 32)
    assert picture.getcolors() == [(64_000, WHITE)]


def test_an_svg_is_drawn_by_read_media_and_quoted_by_read(box, use):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><path d="M0 0h1v1H0"/></svg>'
    box.write_bytes("a.svg", b'<?xml version="1.0"?>\n<!-- a > b -->\n' + svg.encode())
    picture = opened(use("ReadMedia", path="a.svg").images[0])
    assert picture.size == (1280, 640)
    assert [picture.getpixel((x, 300)) for x in (630, 650)] == [(0, 0, 0), WHITE]
    assert svg in use("Read", file_path="a.svg").body["content"]


def test_bad_files_are_errors_that_name_the_file(box, use, clock):
    files = {
        "noise.mp4": random.Random(0).randbytes(5000),
        "cut.mp4": clock[: len(clock) // 2],
        "cut.png": plain(RED)[:40],
        "cut.pdf": numbered_pdf(3)[:60],
        "empty.png": b"",
        "bomb.png": encoded(Image.new("1", (15_000, 15_000))),
        "list.mp4": b"ffconcat version 1.0\nfile clock.mp4\n",
    }
    box.write_bytes("clock.mp4", clock)
    for name, content in files.items():
        box.write_bytes(name, content)
        reply = use("ReadMedia", path=name)
        assert (reply.status, reply.images) == (422, ()), name
        assert reply.body["error"].startswith(f"{name} cannot be shown.")


def test_bad_requests_say_what_is_wrong(box, use, clock):
    box.write_bytes("a.mp4", clock)
    box.write_bytes("a.pdf", numbered_pdf(3))
    box.run("mkfifo pipe.png")
    for args, words in [
        ({"path": "a.mp4", "start_time": 11}, "lasts 10 s"),
        ({"path": "a.mp4", "start_time": 5, "end_time": 4}, "before start_time"),
        ({"path": "a.mp4", "screen_size": "large"}, "1280x720"),
        ({"path": "a.pdf", "pages": "4"}, "the pages are 1-3"),
        ({"path": "a.pdf", "pages": "first"}, "as in 1-3,7"),
        ({"path": "b.png"}, "No such file"),
        ({"path": "pipe.png"}, "Not a regular file"),
        ({"path": "a.mp4", "seconds": 0}, "longer than"),
    ]:
        assert words in use("ReadMedia", **args).body["error"]


def test_download(box, use):
    box.write_bytes("a.png", plain(RED))
    box.write_bytes("big.bin", bytes(100_000))
    small, big = use("Download", path="a.png").body, use("Download", path="big.bin").body
    assert (small["mime_type"], base64.b64decode(small["content_b64"])) == ("image/png", plain(RED))
    assert (big["size_bytes"], "content_b64" in big) == (100_000, False)
    assert use("Download", path="big.bin", max_bytes=10).status == 413
