"""Two rounds of a four-second loop. At one frame a second, the hand's direction cannot be told."""

import math

from drawing import along, blank, film, workspace


def frame(time):
    view, time = blank(400, 300), time % 4
    x = along([(0, 50), (1, 130), (1.5, 130), (2.5, 210), (4, 50)], time)
    y = along([(0, 200), (1, 50), (1.5, 50), (2.5, 200), (4, 200)], time)
    view.circle((x, y), 20, "#f07818")
    view.circle((310, 140), 70, None, "#cccccc", 4)
    tip = 310 - 60 * math.sin(math.pi * time), 140 - 60 * math.cos(math.pi * time)
    view.line([(310, 140), tip], "#1e50dc", 8)
    view.box(40, 255, 320, 20, "#e4e4e4")
    if (width := along([(0, 0), (3, 320), (4, 0)], time)) >= 2:
        view.box(40, 255, width, 20, "#1ea046")
    if 2.2 <= round(time, 3) < 2.8:
        view.box(30, 20, 30, 30, "#b41eb4")
    return view


film(workspace(__file__, "loader.mp4"), frame, 8, 20, crf=18)
