"""Five minutes of a dock camera. Two forklifts hit a crate, and many only come close."""

import random

from drawing import BOLD, MONO, blank, film, workspace

SPEED = 150
CRATES = {name: (70 + n % 5 * 125, 85 if n < 5 else 295) for n, name in enumerate("ABCDEFGHJK")}
CRACKED_AT = {"B": 0, "H": 97.4, "D": 221.6}
# (when it is level with the crate, forklift, crate, pixels that it swerves); 44 touches.
SWERVES = [
    *[(41, 38, "D", 24), (96.2, 63, "H", 24), (97.4, 36, "H", 44), (98.6, 83, "H", 20)],
    *[(160, 68, "K", 26), (220.4, 38, "D", 22), (221.6, 86, "D", 44), (222.8, 68, "D", 26)],
    (262, 63, "B", 26),
]
rng = random.Random(1)
TRIPS = SWERVES + [
    (time + rng.random(), rng.choice([36, 38, 63, 68, 83, 86]), rng.choice("CH"), 0)
    for time in range(4, 297, 7)
    if all(abs(time - swerve[0]) > 7 for swerve in SWERVES)
]

floor = blank(640, 360, "#777b7e")
for y in (122, 258):
    floor.line((0, y, 640, y), "#c9b84a", 2)
for name, (x, y) in CRATES.items():
    floor.box(x - 28, y - 22, 56, 44, "#b08b57", "#5d4526", 2)
    for plank in (-8, 7):
        floor.line((x - 26, y + plank, x + 26, y + plank), "#96733f")
    floor.write(x + 42, y, name, 16, "white", "mm", BOLD)
floor.box(0, 0, 640, 26, "black")
floor.write(8, 4, "DOCK 2", 15, "white", face=MONO)


def frame(time):
    view = floor.copy()
    for name, since in CRACKED_AT.items():
        if time >= since:
            x, y = CRATES[name]
            inward = 1 if y > 180 else -1
            crack = [(0, -21), (5, -14), (-2, -9), (4, -2)]
            view.line([(x + dx, y + dy * inward) for dx, dy in crack], "#2b1d0c", 2)
    for level, number, crate, swerve in TRIPS:
        if abs(time - level) < 5:
            x, y = CRATES[crate]
            heading = 1 if y > 180 else -1
            x += heading * SPEED * (time - level)
            y -= heading * (80 - swerve * max(0, 1 - abs(time - level) / 0.6))
            for fork in (-8, 8):
                view.line((x, y + fork, x + heading * 46, y + fork), "#222", 3)
            view.box(x - 26, y - 16, 52, 32, "#e3a81c", "#222", 2, 5)
            view.write(x, y, number, 17, "black", "mm", BOLD)
    # The recorder was off for a while, so the clock cannot be worked out from the first frame.
    clock = 14 * 3600 + 7 * 60 + 12 + int(time) + (413 if time >= 150 else 0)
    stamp = f"{clock // 3600}:{clock // 60 % 60:02}:{clock % 60:02}"
    view.write(632, 4, stamp, 15, "white", "ra", MONO)
    return view


film(workspace(__file__, "dock.mp4"), frame, 300, 5, crf=29)
