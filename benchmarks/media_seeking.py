"""What ReadMedia costs at the start and at the end of a long video and of a long PDF.

Run it from the project's root: python -m benchmarks.media_seeking
"""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from pytest_claw.sandbox.protocol import SandboxSpec
from pytest_claw.sandbox.select import choose_backend
from pytest_claw.tools.base import ToolContext
from pytest_claw.tools.media import read_media
from tests.media.samples import clock_video, number_in, numbered_pdf

ROUNDS = 7
CASES = {
    "8 frames from the start": {"path": "long.mp4", "end_time": 7},
    "8 frames from the end": {"path": "long.mp4", "start_time": 592},
    "8 frames over all 10 minutes": {"path": "long.mp4"},
    "page 3 of 3": {"path": "short.pdf", "pages": "3"},
    "page 499 of 500": {"path": "long.pdf", "pages": "499"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-preset", "ultrafast"]
        video = clock_video(Path(folder, "long.mp4"), 600, size=(640, 360), options=options)
    with closing(choose_backend("auto").start(SandboxSpec("benchmark"))) as sandbox:
        files = {"long.mp4": video, "short.pdf": numbered_pdf(3), "long.pdf": numbered_pdf(500)}
        for name, content in files.items():
            sandbox.write_bytes(name, content)
        context = ToolContext(sandbox, lambda seconds: seconds)
        seconds: dict[str, list[float]] = {case: [] for case in CASES}
        shown = {}
        for _ in range(ROUNDS):
            for case, args in CASES.items():
                started = time.perf_counter()
                reply = read_media.run(context, args)
                seconds[case].append(time.perf_counter() - started)
                shown[case] = [number_in(image) for image in reply.images]
    for case, times in seconds.items():
        print(f"{case:30} {statistics.median(times):5.2f} s   showing {shown[case]}")


if __name__ == "__main__":
    main()
