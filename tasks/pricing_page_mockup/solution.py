from pathlib import Path

PAGE = (Path(__file__).parent / "hidden/pricing.html").read_text(encoding="utf-8")


def write(env, page):
    env.call("Write", file_path="pricing.html", content=page)
    return "I wrote pricing.html."


def solve(env):
    env.look("ReadMedia", path="phone.png")
    return write(env, PAGE)


def wrong_keeps_the_order_on_a_phone(env):
    return write(env, PAGE.replace("order: -1;", ""))


def wrong_shows_the_mockup(env):
    return write(env, '<body style="margin: 0"><img src="desktop.png">')
