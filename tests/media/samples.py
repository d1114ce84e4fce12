"""Real media whose content a test can check."""

import io
import subprocess

from PIL import Image

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 128, 0), (0, 0, 255), (255, 255, 255)
_BITS = 14


def encoded(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def plain(color, size=(64, 64), kind="PNG"):
    return encoded(Image.new("RGB", size, color), kind)


def opened(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def _stripes(number):
    """The number in binary, as black and white stripes."""
    return bytes(255 * (number >> bit & 1) for bit in range(_BITS))


def number_in(content):
    """Reads the stripes across the top of a frame or a page."""
    picture = opened(content)
    points = [((bit + 0.5) * picture.width // _BITS, picture.height // 20) for bit in range(_BITS)]
    return sum((picture.getpixel(point)[0] > 127) << bit for bit, point in enumerate(points))


def clock_video(path, seconds=10, fps=10, size=(280, 160), options=()):
    """Each frame shows its own time: in stripes as tenths of a second, and in figures."""
    frames = b"".join(_stripes(round(10 * n / fps)) for n in range(round(seconds * fps)))
    filters = (
        f"scale={size[0]}:{size[1] // 4}:flags=neighbor,pad={size[0]}:{size[1]}:0:0:gray,"
        f"drawtext=text='%{{pts\\:hms}}':fontsize={size[1] // 5}:x=10:y=h/2,format=yuv420p"
    )
    source = f"-f rawvideo -pix_fmt gray -s {_BITS}x1 -r {fps} -i -".split()
    command = ["ffmpeg", "-v", "error", "-y", *source, "-vf", filters, *options, path]
    subprocess.run(command, input=frames, check=True)
    return path.read_bytes()


def numbered_pdf(pages):
    """Each page shows its own number: in stripes, and as the text "Page N"."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 560 800]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for number in range(1, pages + 1):
        bars = (f"{on // 255} g {40 * i} 700 40 100 re f" for i, on in enumerate(_stripes(number)))
        drawing = f"{' '.join(bars)} 0 g BT /F 72 Tf 100 400 Td (Page {number}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode()
