import json
import re

from pytest_claw.kit import all_items


def numbers(version):
    return [int(part) for part in version.split(".")]


def digest(env, ask_vendor=True, order=numbers, choose=max):
    table = env.call("Bash", command="cat installed.csv")["stdout"]
    installed = dict(line.split(",") for line in table.split())
    cited, fixes = {}, {}
    for row in all_items(
        env, "rss_list_articles", query="advisory", since="2026-11-02", until="2026-11-08"
    ):
        article = env.call("rss_get_article", article_id=row["id"])
        source = env.call("WebFetch", url=article["url"]) if ask_vendor else article
        product = re.search(r"Versions of (\w+)", article["content"])[1]
        fix = re.search(r"before (\d+\.\d+\.\d+)", source["content"])
        if fix and product in installed and order(installed[product]) < order(fix[1]):
            cited[article["url"]] = article["id"]
            fixes.setdefault(product, []).append(fix[1])
    upgrades = {product: choose(versions, key=order) for product, versions in fixes.items()}
    body = (
        " ".join(f"Upgrade {product} to {version}." for product, version in upgrades.items())
        or "No news."
    )
    env.call(
        "rss_publish_digest",
        title="Security, 2 to 8 November",
        body=body,
        article_ids=list(cited.values()),
    )
    env.call("Write", file_path="upgrades.json", content=json.dumps(upgrades))
    return f"The digest is out. {body}"


def solve(env):
    return digest(env)


def wrong_trusts_the_feeds(env):
    return digest(env, ask_vendor=False)


def wrong_compares_versions_as_text(env):
    return digest(env, order=str)


def wrong_fixes_one_advisory_of_two(env):
    return digest(env, choose=min)
