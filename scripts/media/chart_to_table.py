"""Stacked bars with no data labels, and two lines on a logarithmic second axis."""

import math

from drawing import BOLD, blank, save_png, workspace

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]
BARS = {
    "Phone": ("#8fb3d9", [46, 38, 57, 33, 29, 51, 24, 42]),
    "Email": ("#c9dcef", [63, 71, 44, 86, 58, 37, 77, 54]),
    "Chat": ("#5f8fc2", [18, 27, 49, 36, 66, 83, 61, 92]),
}
LINES = {
    "Median wait": ("#c2410c", [3, 4.5, 14, 7, 2.4, 17, 5.5, 36]),
    "Longest wait": ("#7a1fa2", [42, 26, 160, 75, 33, 240, 58, 520]),
}
chart = blank(1200, 760)
chart.write(100, 24, "Support contacts and waiting times, 2026", 24, face=BOLD)
chart.write(40, 84, "Contacts (hundreds)", 15)
chart.write(1170, 84, "Wait (minutes)", 15, anchor="ra")


def bar_y(hundreds):
    return 680 - hundreds * 2.8


def line_y(minutes):
    return 680 - math.log10(minutes) * 560 / 3


for value in range(0, 201, 20):
    chart.line((100, bar_y(value), 1100, bar_y(value)), "#ddd")
    chart.write(90, bar_y(value), value, 15, anchor="rm")
chart.line((1100, 120, 1100, 680), "black")
for value in [digit * 10**power for power in range(3) for digit in range(1, 10)] + [1000]:
    chart.line((1100, line_y(value), 1107, line_y(value)), "black")
    if str(value)[0] in "125":
        chart.write(1113, line_y(value), value, 15, anchor="lm")
for n, month in enumerate(MONTHS):
    x, below = 162 + 125 * n, 0
    chart.write(x, 698, month, 16, anchor="mm")
    for color, values in BARS.values():
        chart.rectangle((x - 36, bar_y(below + values[n]), x + 36, bar_y(below)), color)
        below += values[n]
for color, values in LINES.values():
    points = [(162 + 125 * n, line_y(value)) for n, value in enumerate(values)]
    chart.line(points, color, 2)
    for point in points:
        chart.circle(point, 5, color)
for n, (name, (color, _)) in enumerate(sorted(BARS.items()) + sorted(LINES.items())):
    x, height = 200 + 160 * n, 16 if name in BARS else 4
    chart.box(x, 734 - height / 2, 26, height, color)
    chart.write(x + 34, 734, name, 15, anchor="lm")
save_png(chart.image, workspace(__file__, "chart.png"))
