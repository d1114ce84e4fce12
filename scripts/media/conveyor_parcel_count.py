"""A belt that changes speed and backs up, so that some parcels are seen three times."""

import random
from collections import Counter

from drawing import along, blank, film, workspace

TRAVEL = [(0, 0), (17, 2200), (19, 2200), (27, 4000), (28, 4000), (33, 3350), (34, 3350)]
TRAVEL += [(46, 5100), (52, 6600), (60, 7700)]
COLORS = {"brown": "#b9854c", "white": "#f1efe8", "blue": "#4c86c9"}
REJECTED = {7, 26}
rng = random.Random(5)
parcels, place = [], 100
while place < 6900:
    mark = rng.choice(["triangle", "circle", None])
    parcels.append((place, rng.choice(list(COLORS)), mark, rng.randint(150, 200)))
    place += rng.choice([80, 95, 150, 260, 380])


def frame(time):
    view, travel = blank(640, 360, "#9aa0a3"), along(TRAVEL, time)
    view.box(0, 110, 640, 130, "#33373a")
    for x in range(int(travel % 160) - 160, 640, 160):
        view.line((x, 110, x, 239), "#42474b", 2)
    view.box(300, 240, 130, 120, "#5d6468")
    for index, (behind, color, mark, lane) in enumerate(parcels):
        x, y = travel - behind, lane
        if index in REJECTED and x > 365:
            x, y = 365, y + (x - 365) * 1.6
        if 0 < x < 640 and y < 400:
            view.box(x - 30, y - 24, 60, 48, COLORS[color], "#1c1c1c", 2, 3)
            if mark == "triangle":
                view.regular_polygon((x, y + 2, 12), 3, fill="#d01818")
            elif mark == "circle":
                view.circle((x, y), 9, "#d01818")
    for x, label in ((0, "IN"), (520, "TRUCK")):
        view.box(x, 90, 120, 170, "#61788a", "#2c3942", 3)
        view.write(x + 60, 175, label, 20, "white", "mm")
    view.box(290, 305, 150, 55, "#61788a", "#2c3942", 3)
    view.write(365, 332, "REJECTS", 20, "white", "mm")
    return view


film(workspace(__file__, "belt.mp4"), frame, 60, 10)
loaded = [parcel for index, parcel in enumerate(parcels) if index not in REJECTED]
print(Counter(p[1] for p in loaded), Counter(p[2] for p in loaded))
print("Rejected:", [parcels[index] for index in REJECTED])
