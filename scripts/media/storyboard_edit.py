"""Eight takes that look alike, and a storyboard with the first and last frames of three shots."""

from drawing import BOLD, PEN, blank, film, save_png, workspace

DAY, DUSK, RED, YELLOW = "#a8d8f8", "#c8a0d8", "#dc1e1e", "#fadc28"
# (sky, sail, has a lighthouse), five seconds each
TAKES = [(DUSK, RED, False), (DAY, YELLOW, True), (DAY, RED, True), (DUSK, YELLOW, False)]
TAKES += [(DAY, YELLOW, False), (DUSK, RED, True), (DAY, RED, False), (DUSK, YELLOW, True)]
SHOTS = [(26.5, 28.5, ""), (20.5, 24.5, "double speed"), (14, 12, "run it backwards")]


def frame(time):
    sky, sail, lighthouse = TAKES[int(time // 5)]
    view, x = blank(480, 270, sky), 40 + 80 * (time % 5)
    view.box(0, 150, 480, 120, "#1f5f8b")
    view.polygon([(330, 150), (385, 112), (425, 112), (480, 150)], "#4a6b45")
    if lighthouse:
        view.box(399, 78, 14, 35, "white")
        view.box(397, 70, 18, 8, "#333")
    view.polygon([(x - 34, 225), (x + 34, 225), (x + 22, 241), (x - 24, 241)], "#3b2a1a")
    view.polygon([(x - 20, 221), (x + 20, 221), (x - 20, 165)], sail)
    return view


film(workspace(__file__, "rushes.mp4"), frame, 40, 10, crf=21)
board = blank(1160, 1040, "#f7f3e8")
board.write(140, 24, "First frame", 20, face=BOLD)
board.write(650, 24, "Last frame", 20, face=BOLD)
for n, (first, last, remark) in enumerate(SHOTS):
    y = 60 + 325 * n
    board.write(24, y + 120, f"Shot {n + 1}", 22, face=BOLD)
    board.image.paste(frame(first).image, (140, y))
    board.image.paste(frame(last).image, (650, y))
    board.write(140, y + 276, remark, 22, "#223a8f", face=PEN)
save_png(board.image, workspace(__file__, "storyboard.png"))
