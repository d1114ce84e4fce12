"""CPU time of trials that look at 30 screenshots, one a turn.

python -m benchmarks.pictures [CHECKOUT [TRIALS]]

CHECKOUT, by default this one, has pytest-claw installed in its .venv.
"""

import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.installs import PROJECT, Venv
from benchmarks.measuring import described, load
from benchmarks.workload import check_scores, project
from tests.support.fake_model import FakeModel, call, say, turn

PICTURES = 30
TASK = {
    "pytest.ini": "[pytest]",
    "tasks/look/task.yaml": f"prompt: Look at each picture.\nlimits: {{turns: {PICTURES + 1}}}",
    "tasks/look/grader.py": "from pytest_claw import rubric\n\n@rubric\n"
    f"def saw_all(trace):\n    return trace.answer == '{PICTURES}'",
}


def screenshot(seed):
    numbers, picture = random.Random(seed), Image.new("RGB", (1280, 800), "white")
    for top in range(0, 800, 40):
        line = " ".join(str(numbers.randrange(10**6)) for _ in range(20))
        ImageDraw.Draw(picture).text((10, top), line, "navy", font_size=16)
    return picture


def look(request):
    if turn(request) < PICTURES:
        return call("Read", file_path=f"{turn(request)}.png")
    lists = (each["content"] for each in request["messages"] if type(each.get("content")) is list)
    return say(str(sum(part["type"] == "image_url" for parts in lists for part in parts)))


def main(checkout=PROJECT, trials="16"):
    with project(TASK) as folder, FakeModel(look) as server:
        (workspace := folder / "tasks/look/workspace").mkdir()
        for number in range(PICTURES):
            screenshot(number).save(workspace / f"{number}.png")
        options = f"--claw-model=fake@{server.url}", f"--claw-trials={trials}", "--claw-out=run"
        cost = Venv(Path(checkout).resolve() / ".venv").run(folder, "pytest", *options)
        check_scores(folder / "run", int(trials))
    print(f"{trials} trials of {PICTURES} pictures: {described([cost])}, load {load()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
