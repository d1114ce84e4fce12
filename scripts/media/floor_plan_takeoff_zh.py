"""A floor plan in millimetres, with one dimension left to work out and a change in red."""

from itertools import pairwise

from drawing import CHINESE, blank, save_png, workspace
from PIL import Image, ImageDraw

LIVING = [(3600, 2700), (5700, 2700), (5700, 3900), (9000, 3900), (9000, 2700), (11400, 2700)]
LIVING += [(11400, 5400), (9000, 5400), (9000, 9600), (4200, 9600), (4200, 5400), (2400, 5400)]
LIVING += [(2400, 3900), (3600, 3900)]
MASTER = [(0, 3900), (2400, 3900), (2400, 5400), (4200, 5400), (4200, 9600), (0, 9600)]


def rectangle(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


ROOMS = [
    ("次卧", rectangle(0, 0, 3600, 3900), "木地板", (1800, 1900)),
    ("卫生间", rectangle(3600, 0, 5700, 2700), "防滑砖", (4650, 1200)),
    ("书房", rectangle(5700, 0, 9000, 3900), "木地板", (7350, 2100)),
    ("厨房", rectangle(9000, 0, 11400, 2700), "防滑砖", (10200, 1200)),
    ("主卧", MASTER, "木地板", (2100, 7400)),
    ("阳台", rectangle(9000, 5400, 11400, 9600), "地砖", (10200, 7400)),
    ("客餐厅", LIVING, "地砖", (6600, 6600)),
]
DOORS = [(2600, 3900, 3400, 3900), (4300, 2700, 5100, 2700), (6000, 3900, 6800, 3900)]
DOORS += [(9800, 2700, 10600, 2700), (3100, 5400, 3900, 5400), (9000, 6800, 9000, 8200)]
DOORS += [(11400, 3600, 11400, 4600)]
SOCKETS = [(250, 900), (250, 2900), (3350, 1500), (3850, 1900), (5950, 700), (8750, 1900)]
SOCKETS += [(8750, 3100), (7700, 3650), (9250, 600), (9250, 1900), (11150, 900), (11150, 2000)]
SOCKETS += [(10200, 250), (900, 4150), (250, 6400), (250, 8500), (3950, 7900), (11150, 8800)]
SOCKETS += [(4450, 6400), (4450, 8700), (8750, 8900), (8300, 4150), (10300, 5150), (3850, 3300)]
PORTS = [(1900, 250), (8750, 2500), (3950, 7200), (4450, 7600), (5950, 1500)]
LAMPS = [(1800, 2600), (4650, 600), (7350, 2800), (2100, 6600), (6600, 7600), (10200, 4000)]
plan = blank(1560, 1260, face=CHINESE)


def at(x, y):
    return 170 + x / 10, 150 + y / 10


def lay(corners, material):
    pattern = blank(1560, 1260)
    for n in range(-1260, 2820, 18):
        if material == "防滑砖":
            pattern.line((n, 0, n + 1260, 1260), "#b5b5b5")
        elif n % 36 == 0:
            pattern.line((0, n, 1560, n), "#b5b5b5")
            if material == "地砖":
                pattern.line((n, 0, n, 1260), "#b5b5b5")
    mask = Image.new("1", plan.image.size)
    ImageDraw.Draw(mask).polygon(corners, 1)
    plan.image.paste(pattern.image, mask)


def symbol(x, y, kind):
    plan.circle((x, y), 11, "white", "black", 2)
    if kind == "插座":
        for dx in (-4, 3):
            plan.line((x + dx, y - 5, x + dx, y + 5), "black", 2)
    elif kind == "网口":
        plan.box(x - 4, y - 4, 9, 9, None, "black", 2)
    else:
        plan.line((x - 7, y - 7, x + 7, y + 7), "black", 2)
        plan.line((x - 7, y + 7, x + 7, y - 7), "black", 2)


def chain(stops, level, vertical=False, unlabelled=None):
    def point(stop, offset=0):
        return at(level + offset, stop) if vertical else at(stop, level + offset)

    for start, end in pairwise(stops):
        plan.line([point(start), point(end)], "black")
        for stop in (start, end):
            plan.line([point(stop, -90), point(stop, 90)], "black", 2)
        if start != unlabelled:
            middle = point((start + end) / 2, -300 if vertical else -150)
            plan.write(*middle, end - start, 19, anchor="mm")


for _, corners, material, _ in ROOMS:
    lay([at(*corner) for corner in corners], material)
for name, corners, _, middle in ROOMS:
    plan.line([at(*corner) for corner in corners + corners[:2]], "black", 7, "curve")
    plan.write(*at(*middle), name, 28, anchor="mm")
for left, top, right, bottom in DOORS:
    plan.line([at(left, top), at(right, bottom)], "white", 9)
    plan.line([at(left, top), at(right, bottom)], "#9a6a30", 3)
for kind, places in (("插座", SOCKETS), ("网口", PORTS), ("灯", LAMPS)):
    for place in places:
        symbol(*at(*place), kind)
chain([0, 3600, 5700, 9000, 11400], -450, unlabelled=5700)
chain([0, 11400], -950)
chain([0, 2400, 4200, 9000, 11400], 10150)
chain([0, 3900, 5400, 9600], -450, vertical=True)
chain([0, 2700, 5400, 9600], 12100, vertical=True)

plan.write(1420, 150, "图例", 24)
for n, material in enumerate(["地砖", "木地板", "防滑砖"]):
    corners = rectangle(1420, 200 + 130 * n, 1520, 285 + 130 * n)
    lay(corners, material)
    plan.polygon(corners, None, "black")
    plan.write(1420, 290 + 130 * n, material, 20)
for n, kind in enumerate(["网口", "插座", "灯"]):
    symbol(1432, 630 + 45 * n, kind)
    plan.write(1455, 630 + 45 * n, kind, 20, anchor="lm")
plan.line((1420, 765, 1445, 765), "#9a6a30", 3)
plan.write(1455, 765, "门", 20, anchor="lm")
plan.regular_polygon((*at(7900, 900), 22), 3, fill="white", outline="#c01818", width=2)
plan.write(*at(7900, 900), "1", 18, "#c01818", "mm")
plan.write(170, 1205, "青禾苑 3 栋 802 室　地面及点位图　单位：毫米", 22)
plan.write(800, 1208, "变更 △1：标记所在房间的地面，改为与阳台相同的材料。", 19, "#c01818")
save_png(plan.image, workspace(__file__, "户型图.png"))
