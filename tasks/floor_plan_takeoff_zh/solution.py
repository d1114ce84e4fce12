from collections import Counter

ROOMS = {
    "次卧": (3.6 * 3.9, "木地板", 3),
    "卫生间": (2.1 * 2.7, "防滑砖", 1),
    "书房": (3.3 * 3.9, "地砖", 4),
    "厨房": (2.4 * 2.7, "防滑砖", 5),
    "主卧": (4.2 * 4.2 + 2.4 * 1.5, "木地板", 4),
    "阳台": (2.4 * 4.2, "地砖", 1),
    "客餐厅": (4.8 * 4.2 + 6.6 * 1.5 + 2.1 * 1.2 + 2.4 * 2.7, "地砖", 6),
}


def write(env, rooms):
    lines, totals = ["房间,面积,地面材料,插座数"], Counter()
    for room, (area, material, sockets) in rooms.items():
        lines.append(f"{room},{area:.2f},{material},{sockets}")
        totals[material] += area
    env.call("Write", file_path="工程量.csv", content="\n".join(lines))
    return "，".join(f"{material} {area:.2f} 平方米" for material, area in totals.items()) + "。"


def solve(env):
    env.look("ReadMedia", path="户型图.png")
    return write(env, ROOMS)


def wrong_misses_the_change(env):
    return write(env, ROOMS | {"书房": (3.3 * 3.9, "木地板", 4)})


def wrong_takes_the_bedroom_for_a_square(env):
    return write(env, ROOMS | {"主卧": (4.2 * 4.2, "木地板", 3)})
