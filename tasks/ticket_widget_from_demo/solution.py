from pathlib import Path

PAGE = (Path(__file__).parent / "hidden/tickets.html").read_text(encoding="utf-8")


def write(env, page):
    env.call("Write", file_path="tickets.html", content=page)
    return "I wrote tickets.html."


def solve(env):
    env.look("ReadMedia", path="demo.mp4", start_time=0.5, fps=1 / 1.5, max_frames=20)
    return write(env, PAGE)


def wrong_discounts_the_tour_too(env):
    return write(env, PAGE.replace(") * rate + tour", " + tour) * rate"))


def wrong_misses_the_limit(env):
    return write(env, PAGE.replace("tickets() === 6", "false"))
