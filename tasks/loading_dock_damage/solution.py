REPORT = "crate,forklift,second,clock\nB,,,\nH,36,97.4,14:08:49\nD,86,221.6,14:17:46\n"


def write(env, report):
    env.call("Write", file_path="damage.csv", content=report)
    return "Three crates are cracked. The details are in damage.csv."


def solve(env):
    env.look("ReadMedia", path="dock.mp4", max_frames=3)
    for start in (96.8, 221):
        env.look("ReadMedia", path="dock.mp4", start_time=start, end_time=start + 1, fps=5)
    return write(env, REPORT)


def wrong_blames_a_near_miss(env):
    return write(env, REPORT.replace("H,36,97.4", "H,63,96.4"))


def wrong_works_out_the_clock_from_the_start(env):
    return write(env, REPORT.replace("14:17:46", "14:10:53"))
