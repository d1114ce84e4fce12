"""Two minutes at a traffic light. Four cars cross on red, and three only just before it."""

import random

from drawing import BOLD, blank, film, workspace

LINE, SPEED = 400, 160
REDS = [(11, 18), (30, 36), (47, 58), (70, 78), (88, 94), (107, 116)]
# Plates, by the second at which the front reaches the line.
FAR_LANE = {10.6: "K47", 30.5: "K74", 46.5: "T29", 53.2: "M58", 69.6: "R16", 88.5: "T92"}
# In the near lane a car waits at each red: (plate, arrives, leaves).
WAITING = [("M85", 13, 18.6), ("B30", 32, 36.7), ("R61", 50, 58.5), ("H63", 72, 77.1)]
WAITING += [("H36", 90, 94.6), ("B03", 110, 116.6)]
rng = random.Random(3)
cars = [(plate, 150, time, time) for time, plate in FAR_LANE.items()]
cars += [(plate, 220, arrives, leaves) for plate, arrives, leaves in WAITING]
for n, second in enumerate(range(2, 119, 2)):
    if not any(start - 2 <= second <= end + 1 for start, end in REDS):
        time = second + rng.random() * 0.8
        cars.append((f"{rng.choice('CDFLNPV')}{n + 21}", rng.choice([150, 220]), time, time))
paint = {car[0]: rng.choice(["#d9d9d9", "#8fb7e0", "#e0c36a", "#9fd0a2"]) for car in cars}

road = blank(640, 360, "#6f8f62")
road.box(0, 112, 640, 146, "#45484b")
road.box(470, 0, 120, 360, "#45484b")
for x in range(0, LINE - 30, 50):
    road.line((x, 185, x + 25, 185), "#ddd", 2)
road.box(LINE, 112, 6, 146, "white")
road.box(392, 20, 28, 78, "#111", radius=6)


def frame(time):
    view = road.copy()
    red = any(start <= time < end for start, end in REDS)
    amber = any(start - 2 <= time < start for start, _ in REDS)
    lamps = {"#ff2a2a": red, "#ffb400": amber, "#2be05a": not (red or amber)}
    for n, (color, lit) in enumerate(lamps.items()):
        view.circle((406, 35 + 24 * n), 9, color if lit else "#333")
    for plate, y, arrives, leaves in cars:
        front = LINE + SPEED * (min(time - arrives, 0) + max(time - leaves, 0))
        front -= 12 if leaves > arrives else 0
        if 0 < front < 720:
            view.box(front - 76, y - 18, 76, 36, paint[plate], "#111", 1, 9)
            view.box(front - 21, y - 13, 8, 26, "#27343f")
            view.write(front - 47, y, plate, 16, "black", "mm", BOLD)
    return view


film(workspace(__file__, "junction.mp4"), frame, 120, 10, crf=29)
