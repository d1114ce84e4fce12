"""An annual report of 28 scanned pages. A footnote on page 25 turns a pass into a breach."""

import random
import textwrap

from drawing import SERIF, blank, scanned, workspace

YEARS = ("$ thousand", "2025", "2024")
INCOME = [
    *[YEARS, ("Revenue", 148300, 139750), ("Materials and services", -78920, -73410)],
    *[("Staff costs", -45580, -44020), ("Depreciation", -5840, -5480)],
    *[("Amortisation", -1310, -1130), ("Restructuring costs", -2390, -610)],
    *[("Operating profit", 14260, 15100), ("Interest", -4120, -3890), ("Tax", -2530, -2800)],
    ("Profit for the year", 7610, 8410),
]
BALANCE = [
    *[YEARS, ("Fixed and intangible assets", 112400, 106900), ("Inventories", 18250, 17120)],
    *[("Receivables", 21480, 20310), ("Cash", 9870, 11240), ("Total assets", 162000, 155570)],
    *[("Payables and provisions", 24610, 25030), ("Borrowings, current", 8500, 6000)],
    *[("Lease liabilities, current", 1460, 1390), ("Borrowings, non-current", 58200, 59100)],
    *[("Lease liabilities, non-current", 6930, 7360), ("Equity", 62300, 56690)],
    ("Total liabilities and equity", 162000, 155570),
]
LIMITS = [("Test date", "", "Highest leverage")]
LIMITS += [(f"31 December {2024 + n}", "", f"{3.25 - n / 4:.2f}") for n in range(3)]
COVENANT = (
    "The bank facility limits leverage, which is net debt divided by adjusted EBITDA. Net debt is "
    "borrowings and lease liabilities, less the cash that the company is free to use. Adjusted "
    "EBITDA is operating profit before depreciation, amortisation and restructuring costs.¹"
)
CAP = "No more than $1,500 thousand of restructuring costs may be added back in a year."
ESCROW = (
    "Cash in the balance sheet includes $4,180 thousand (2024: $950 thousand) held in escrow for "
    "this work. The company may not draw on it before 2028."
)
RELEASED = (
    "A deposit of $2,260 thousand, blocked for a customs dispute, was released in August 2025 and "
    "is now freely available."
)
TOPICS = """Advertising, Audit fees, Training, Energy, Freight, Insurance, Research, Travel,
    Warranties, Packaging, Donations, Repairs, Software licences, Pensions, Customs and duties,
    Recruitment, Quality testing, Waste, Security, Legal fees, Safety equipment, Site restoration,
    Water, Patent fees, Telecommunications"""
ASIDES = [
    "Amounts in other currencies are translated at the average rate of the month.",
    "The Eastern site opened in March 2024, so its prior year covers ten months.",
    "Of this, $120 thousand (2024: $95 thousand) was paid in cash after the year end.",
    "Shared costs are divided between the sites by headcount.",
]
rng = random.Random(4)


def note(topic):
    words = (
        f"The table shows spending on {topic.lower()} at each site.¹ It is charged to the income "
        "statement as it arises, and the directors review it every quarter."
    )
    sites = ("Northern", "Eastern", "Harbour", "Head office")
    rows = [(site, rng.randrange(40, 400), rng.randrange(40, 400)) for site in sites]
    total = ("Total", sum(row[1] for row in rows), sum(row[2] for row in rows))
    special = {"Site restoration": ESCROW, "Customs and duties": RELEASED}
    return topic, words, [YEARS, *rows, total], special.get(topic, rng.choice(ASIDES))


def page(number, title, words, rows, footnote):
    sheet = blank(1240, 1600, face=SERIF)
    sheet.write(120, 80, "Tarnwick Pumps Ltd. Annual report 2025", 22)
    sheet.write(120, 170, title, 42)
    sheet.write(120, 260, textwrap.fill(words, 88), 27)
    for n, (label, *cells) in enumerate(rows):
        y = 450 + 56 * n
        sheet.write(120, y, label, 27)
        for x, cell in zip((900, 1120), cells, strict=True):
            sheet.write(x, y, cell if isinstance(cell, str) else f"{cell:,}", 27, anchor="ra")
        if n == 0:
            sheet.line((120, y + 42, 1120, y + 42), "black", 2)
    if footnote:
        sheet.line((120, 1400, 420, 1400), "black", 2)
        sheet.write(120, 1412, textwrap.fill(f"¹ {footnote}", 115), 21)
    sheet.write(620, 1530, number, 22, anchor="mm")
    return scanned(sheet, rng).convert("L").point(lambda shade: 255 * (shade > 150), "1")


pages = [note(topic.strip()) for topic in TOPICS.split(",")]
pages.insert(0, ("Income statement", "For the year ended 31 December 2025.", INCOME, ""))
pages.insert(1, ("Balance sheet", "At 31 December 2025.", BALANCE, ""))
pages.insert(12, ("Borrowings", COVENANT, LIMITS, CAP))
first, *rest = (page(number, *content) for number, content in enumerate(pages, 1))
path = workspace(__file__, "annual_report.pdf")
first.save(path, save_all=True, append_images=rest, resolution=150, creationDate=None, modDate=None)
