"""Six tubes get identical caps and are swapped in pairs. Two swaps turn back."""

import math

from drawing import BOLD, along, blank, film, workspace

SAMPLES = "KRBTMF"
# (start, seconds, slot, slot, completed)
MOVES = [
    *[(5, 1.6, 1, 4, True), (7.4, 1.2, 2, 6, True), (9, 1, 3, 4, True), (11.5, 1.6, 1, 5, False)],
    *[(13.6, 1.2, 2, 5, True), (15.1, 0.8, 1, 3, True), (16.2, 0.8, 4, 6, True)],
    *[(20, 1.4, 3, 5, True), (21.8, 1.4, 2, 4, False), (23.5, 0.8, 1, 2, True)],
    *[(26.1, 0.8, 5, 6, True), (27.2, 1.2, 2, 4, True)],
]


def slot_x(slot):
    return 95 * slot - 12


rack = blank(640, 360, "#dfe5e8")
rack.box(30, 130, 580, 80, "#aab6bd", "#6c7a82", 2, 12)
for slot in range(1, 7):
    rack.circle((slot_x(slot), 170), 30, "#566269")
    rack.write(slot_x(slot), 325, f"Slot {slot}", 17, "#333", "mm")


def frame(time):
    view = rack.copy()
    places = {slot: (slot_x(slot), 170) for slot in range(1, 7)}
    for start, seconds, first, second, completed in MOVES:
        if start < time < start + seconds:
            keys = [(0, 0), (1, 1)] if completed else [(0, 0), (0.5, 0.6), (1, 0)]
            share = along(keys, (time - start) / seconds)
            lift = 100 * math.sqrt(math.sin(math.pi * share))
            shift = (slot_x(second) - slot_x(first)) * (1 - math.cos(math.pi * share)) / 2
            places[first] = (slot_x(first) + shift, 170 - lift)
            places[second] = (slot_x(second) - shift, 170 + lift)
    for slot, place in places.items():
        capped = time >= 2.5 + slot * 0.3
        view.circle(place, 26, "#7b3fa6" if capped else "white", "#222", 2)
        if not capped:
            view.write(*place, SAMPLES[slot - 1], 26, "black", "mm", BOLD)
    return view


film(workspace(__file__, "rack.mp4"), frame, 31, 15)
