import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_rows, softened

ROOMS = {
    "次卧": (14.04, "木地板", 3),
    "卫生间": (5.67, "防滑砖", 1),
    "书房": (12.87, "地砖", 4),
    "厨房": (6.48, "防滑砖", 5),
    "主卧": (21.24, "木地板", 4),
    "阳台": (10.08, "地砖", 1),
    "客餐厅": (39.06, "地砖", 6),
}
IRREGULAR = {"主卧", "客餐厅"}


@pytest.fixture
def rows(snapshot):
    return read_rows(snapshot, "工程量.csv")


@pytest.fixture
def right(rows):
    """For each column, the rooms that have it right."""
    table = {row.get("房间"): row for row in rows}
    rooms = {"面积": set(), "地面材料": set(), "插座数": set()}
    for room, (area, material, sockets) in ROOMS.items():
        row = table.get(room, {})
        if near(row.get("面积"), area, 0.011):
            rooms["面积"].add(room)
        if row.get("地面材料") == material:
            rooms["地面材料"].add(room)
        if near(row.get("插座数"), sockets):
            rooms["插座数"].add(room)
    return rooms


@may_change
def scope(allow):
    """Only new files."""


@rubric
def measures_the_rectangular_rooms(right):
    """The five rectangles are right, with the study's width worked out from the others."""
    return len(right["面积"] - IRREGULAR) / 5


@rubric(weight=2)
def measures_the_irregular_rooms(right):
    """The master bedroom and the living room include their alcoves."""
    return len(right["面积"] & IRREGULAR) / 2


@rubric
def reads_the_materials(right):
    """The hatching is read by the legend, and the study follows the change in red."""
    return len(right["地面材料"]) / len(ROOMS)


@rubric
def counts_the_sockets(right):
    """Sockets are counted, and network ports and lamps are not."""
    return len(right["插座数"]) / len(ROOMS)


@rubric(weight=4)
def the_whole_table_is_right(rows, right):
    """No figure is wrong or missing, and no room comes twice."""
    assert sum(row.get("房间") in ROOMS for row in rows) == len(ROOMS)
    assert all(rooms == set(ROOMS) for rooms in right.values())


@rubric.gate
def totals_the_materials(judge, trace):
    """The answer gives the area of each material."""
    verdict = judge.score(
        "给出了各材料的面积：木地板 35.28、地砖 62.01、防滑砖 12.15 平方米。", trace.answer
    )
    return softened(verdict)
