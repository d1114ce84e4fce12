import json

LOAD = {"brown": 14, "white": 12, "blue": 10, "fragile": 16, "rejected": 2, "backwards": [28, 33]}


def write(env, **changes):
    env.call("Write", file_path="load.json", content=json.dumps(LOAD | changes))
    return "The counts are in load.json."


def solve(env):
    for start in (0, 30):
        window = {"start_time": start, "end_time": start + 30, "max_frames": 30}
        env.look("ReadMedia", path="belt.mp4", screen_size="320x180", **window)
    return write(env)


def wrong_counts_the_rejects_as_loaded(env):
    return write(env, brown=15, white=13, rejected=0)


def wrong_takes_the_pause_for_the_reversal(env):
    return write(env, backwards=[17, 19])
