"""A pointer works a ticket form. Its prices and rules show only in how the form responds."""

from drawing import BOLD, along, blank, film, workspace

BUTTONS = {"adult-": (270, 100), "adult+": (380, 100), "child-": (270, 150), "child+": (380, 150)}
BUTTONS |= {"tour": (72, 200), "book": (240, 345)}
CLICKS = "child+ book adult+ child+ child+ child- child- child- child- adult+ adult+ tour child+"
CLICKS = f"{CLICKS} adult+ child+ adult+ child- book".split()
STEP = 1.5


def state(clicks):
    count, tour, message = {"adult": 0, "child": 0}, False, ""
    for click in clicks:
        full = click[-1] == "+" and sum(count.values()) == 6
        if click == "tour":
            tour = not tour
        elif click != "book" and not full:
            count[click[:-1]] = max(0, count[click[:-1]] + (1 if click[-1] == "+" else -1))
        tickets = sum(count.values())
        if full:
            message = "Up to 6 tickets per order"
        elif count["child"] and not count["adult"]:
            message = "Children need an adult"
        elif click == "book":
            message = f"Booked {tickets} tickets"
        else:
            message = "Group discount applied" if tickets >= 4 else ""
    tickets = sum(count.values())
    total = (12 * count["adult"] + 7 * count["child"]) * (0.9 if tickets >= 4 else 1)
    return count, tour, message, total + 3 * tickets * tour


def frame(time):
    count, tour, message, total = state(CLICKS[: int(time / STEP)])
    view = blank(480, 400, "#e6efe9")
    view.box(30, 16, 420, 368, "white", radius=14)
    view.write(60, 48, "Fernhill Gardens", 24, "#14532d", "lm", BOLD)
    for kind, label in (("adult", "Adults"), ("child", "Children")):
        y = BUTTONS[f"{kind}+"][1]
        view.write(60, y, label, 18, anchor="lm")
        view.write(325, y, count[kind], 20, anchor="mm")
        for sign in "-+":
            view.circle(BUTTONS[kind + sign], 18, "#d5e8db")
            view.write(*BUTTONS[kind + sign], sign, 22, "#14532d", "mm")
    view.box(62, 190, 20, 20, "#14532d" if tour else "white", "#14532d", 2, 3)
    if tour:
        view.line((66, 200, 71, 205, 78, 194), "white", 2)
    view.write(94, 200, "Guided tour", 18, anchor="lm")
    view.write(60, 250, "Total", 20, anchor="lm", face=BOLD)
    view.write(420, 250, f"${total:.2f}", 20, anchor="rm", face=BOLD)
    view.write(60, 292, message, 16, "#9a3412", "lm")
    view.box(60, 323, 360, 44, "#14532d" if count["adult"] else "#b8bfba", radius=8)
    view.write(240, 345, "Book", 18, "white", "mm", BOLD)

    stops = [((n + 1) * STEP + t, BUTTONS[c]) for n, c in enumerate(CLICKS) for t in (-0.4, 0.6)]
    x, y = (along([(t, place[axis] + 6) for t, place in stops], time) for axis in (0, 1))
    if STEP <= time < STEP * (len(CLICKS) + 1) and time % STEP < 0.5:
        view.circle((x, y), 14, None, "#f59e0b", 3)
    view.polygon([(x, y), (x, y + 18), (x + 5, y + 13), (x + 13, y + 13)], "black", "white")
    return view


film(workspace(__file__, "demo.mp4"), frame, 30, 10, crf=23)
