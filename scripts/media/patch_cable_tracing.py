"""Fourteen tangled cables in four colours. Two hang loose, short of the switch."""

import math
import random
from itertools import combinations, pairwise

from drawing import BOLD, blank, save_png, workspace

PORTS = [9, 4, 13, 1, 16, 7, 2, 11, 5, 15, 3, 12, 8, 6]
LOOSE = {6, 9}
COLORS = ["#2f74d0", "#e0b020", "#d04a3a", "#3ba05a"]
SCALE = 2  # Drawn large and then reduced, for smooth edges.
rng = random.Random(8)
rack = blank(1400 * SCALE, 1000 * SCALE, "#eceeef")


def column(number):
    return (20 + 80 * number) * SCALE


def panel(top, name, count, label_y, socket_y):
    rack.box(30 * SCALE, top * SCALE, 1340 * SCALE, 110 * SCALE, "#2b2f33")
    rack.write(44 * SCALE, (top + 55) * SCALE, name, 13 * SCALE, "white", "lm", BOLD)
    for number in range(1, count + 1):
        rack.write(column(number + 0.4), label_y * SCALE, number, 20 * SCALE, "white", "mm")
        rack.box(column(number + 0.4) - 34, socket_y * SCALE, 68, 60, "#000", "#999", 3)


def can_be_followed(upper, lower):
    """Cables of one colour keep apart, or cross at a clear angle."""
    for a, b in combinations(range(len(PORTS)), 2):
        above, below = upper[a] - upper[b], lower[a] - lower[b]
        if (a - b) % 4 == 0 and abs(above) + abs(below) < (8 if above * below < 0 else 5):
            return False
    return True


def bend(*neighbours):
    while True:
        columns = rng.sample(range(1, 17), len(PORTS))
        if all(can_be_followed(columns, other) for other in neighbours):
            return columns


panel(20, "DESKS", len(PORTS), 50, 88)
panel(870, "SWITCH", 16, 950, 882)
bends = [bend(range(1, len(PORTS) + 1))]
bends.append(bend(bends[0], PORTS))
for index in rng.sample(range(len(PORTS)), len(PORTS)):
    desk = index + 1
    stops = [(desk, 105), (desk, 135), (bends[0][index], 360), (bends[1][index], 590)]
    stops += [(PORTS[index], 815), (PORTS[index], 835 if desk in LOOSE else 897)]
    points = [
        (
            column(0.4 + x0 + (x1 - x0) * (1 - math.cos(math.pi * step / 60)) / 2),
            (y0 + (y1 - y0) * step / 60) * SCALE,
        )
        for (x0, y0), (x1, y1) in pairwise(stops)
        for step in range(61)
    ]
    rack.line(points, "#1b1b1b", 9 * SCALE, "curve")
    rack.line(points, COLORS[index % 4], 6 * SCALE, "curve")
    for x, y in (points[0], points[-1]):
        rack.box(x - 22, y - 22, 44, 44, COLORS[index % 4], "#ddd", 3)
save_png(rack.image.reduce(SCALE), workspace(__file__, "rack.png"))
