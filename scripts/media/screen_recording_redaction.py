"""A help desk recording. Private numbers show in a panel that moves, and once in a notice."""

from drawing import BOLD, MONO, PEN, blank, film, save_png, workspace

INK = "#46546a"
PHONE = "555-0142-7789"
FIELDS = {"Order": "884-2051-3306", "Phone": PHONE, "Plan": "Family", "Door code": "7391-22"}
NOTICES = {13: "Saved order 884-2051-3306", 16.3: f"Texted to   {PHONE}"}


def frame(time):
    view = blank(640, 360, "#eef1f5")
    view.box(0, 0, 640, 36, "#3f6fb5")
    view.write(14, 18, "Help desk: how to rebook a delivery", 16, "white", "lm", BOLD)
    for n, step in enumerate(["Find order", "Open customer", "Pick a day", "Save", "Confirm"]):
        view.box(10, 52 + 40 * n, 140, 32, "#c9daf3" if n == time // 4 else "white", radius=5)
        view.write(20, 68 + 40 * n, step, 14, INK, "lm")
    if 3.4 <= time < 11.7:
        x, y = (170, 56) if time < 7.8 else (330, 120)
        view.box(x, y, 290, 170, "white", "#9aa7ba", radius=6)
        view.write(x + 14, y + 20, "Customer", 15, INK, "lm", BOLD)
        for n, (label, value) in enumerate(FIELDS.items()):
            view.write(x + 14, y + 52 + 32 * n, label, 14, INK, "lm")
            view.write(x + 130, y + 52 + 32 * n, value, 15, INK, "lm", MONO)
    for start, notice in NOTICES.items():
        if start <= time < start + 0.65:
            view.box(370, 312, 260, 36, "#d9f0df", radius=6)
            view.write(384, 330, notice, 15, INK, "lm", MONO)
    return view


film(workspace(__file__, "tutorial.mp4"), frame, 20, 10, crf=21)
markup = frame(5)
markup.ellipse((288, 126, 430, 154), None, "#d01818", 2)
markup.ellipse((288, 190, 376, 218), None, "#d01818", 2)
remark = "Black out these two values, wherever they show.\nEverything else must stay readable."
markup.write(170, 260, remark, 17, "#d01818", face=PEN)
save_png(markup.image, workspace(__file__, "markup.png"))
