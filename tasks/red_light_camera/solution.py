DROVE_THROUGH = ["K74,30.5,30", "M58,53.2,47", "T92,88.5,88"]
LEFT_EARLY = ["H63,77.2,70"]


def write(env, offences):
    content = "\n".join(["plate,second,red_since", *offences])
    env.call("Write", file_path="offences.csv", content=content)
    return f"I found {len(offences)} offences. They are in offences.csv."


def solve(env):
    for start in (29.8, 52.6, 76.8, 87.8):
        env.look("ReadMedia", path="junction.mp4", start_time=start, end_time=start + 1, fps=4)
    return write(env, DROVE_THROUGH + LEFT_EARLY)


def wrong_misses_the_early_starter(env):
    return write(env, DROVE_THROUGH)


def wrong_accuses_a_car_that_crossed_on_amber(env):
    return write(env, [*DROVE_THROUGH, *LEFT_EARLY, "K47,11,11"])
