"""Advisories whose pages have moved on since the feeds reported them."""

PRODUCTS = [
    "ferrodb",
    "quillmq",
    "larkproxy",
    "mosscache",
    "tinderauth",
    "wrenlog",
    "oxbowfs",
    "pikeci",
]
FLAWS = ["Path traversal", "Request smuggling", "Memory disclosure", "Privilege escalation"]
# Product; the fixing patch level by the feed, and by the vendor now (None: withdrawn).
# We run patch level 9 of each of the first seven products.
ADVISORIES = [
    (0, 10, 10),
    (1, 11, 11),
    (1, 14, 14),
    (2, 7, 12),
    (3, 13, None),
    (4, 9, 9),
    (5, 4, 4),
    (7, 15, 15),
]
NEWS = ["Conference dates announced", "Survey: patching takes longer", "Podcast: life on call"]


def vendor_text(product, series, reported, fixed):
    if fixed is None:
        return f"Withdrawn on 9 November as a false report. No version of {product} is affected."
    text = (
        f"Affected: {product} from {series}.0, before {series}.{fixed}. Fixed in {series}.{fixed}."
    )
    revised = f" Revised on 9 November: the fix in {series}.{reported} was incomplete."
    return text if fixed == reported else text + revised


def generate(rng):
    products = rng.sample(PRODUCTS, len(PRODUCTS))
    series = {product: f"{rng.randint(1, 6)}.{rng.randint(0, 8)}" for product in products}
    articles, pages, affecting, upgrades = [], [], [], {}
    for number, (index, reported, fixed) in zip(
        rng.sample(range(100, 999), 8), ADVISORIES, strict=True
    ):
        product, line = products[index], series[products[index]]
        url = f"https://{product}.example/security/2026-{number}"
        title = f"{rng.choice(FLAWS)} in {product} (advisory 2026-{number})"
        content = f"Versions of {product} before {line}.{reported} are affected. Advisory: {url}"
        articles.append({"feed": "F-1", "title": title, "url": url, "content": content})
        pages.append(
            {"url": url, "title": title, "content": vendor_text(product, line, reported, fixed)}
        )
        if index < 7 and fixed and fixed > 9:
            affecting.append(url)
            upgrades[product] = f"{line}.{fixed}"
    articles.append(articles[0] | {"feed": "F-2", "title": f"Patch {products[0]} now"})
    articles += [
        {"feed": "F-2", "title": title, "content": f"{title}. More next week."} for title in NEWS
    ]
    for article in articles:
        article["published"] = f"2026-11-{rng.randint(3, 8):02}T{rng.randint(10, 18)}:00"
    # The oldest of the week falls on the second page.
    articles[3]["published"] = "2026-11-02T09:00"
    articles.sort(key=lambda article: article["published"])
    feeds = [{"id": "F-1", "title": "Advisory Wire"}, {"id": "F-2", "title": "Security Weekly"}]
    installed = "".join(f"{product},{series[product]}.9\n" for product in sorted(products[:7]))
    return {
        "data/rss.json": {
            "feeds": feeds,
            "articles": [{"id": f"A-{n}"} | a for n, a in enumerate(articles, 1)],
        },
        "data/web.json": {"pages": pages},
        "workspace/installed.csv": f"component,version\n{installed}",
        "hidden/answers.json": {"advisories": affecting, "upgrades": upgrades},
    }
