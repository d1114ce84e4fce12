import json

MOVES = [(1, 4), (2, 6), (3, 4), (1, 5), (2, 5), (1, 3)]
MOVES += [(4, 6), (3, 5), (2, 4), (1, 2), (5, 6), (2, 4)]


def write(env, turned_back=(3, 8), unseen=()):
    swaps = [move for n, move in enumerate(MOVES) if n not in (*turned_back, *unseen)]
    rack = list("KRBTMF")
    for a, b in swaps:
        rack[a - 1], rack[b - 1] = rack[b - 1], rack[a - 1]
    log = {"swaps": swaps, "abandoned": [MOVES[n] for n in turned_back], "final": rack}
    env.call("Write", file_path="rack.json", content=json.dumps(log))
    return f"From slot 1 to slot 6, the samples are {', '.join(rack)}."


def solve(env):
    env.look("ReadMedia", path="rack.mp4", max_frames=31, screen_size="320x180")
    for start in (11.5, 21.8):
        env.look("ReadMedia", path="rack.mp4", start_time=start, end_time=start + 1.6, fps=3)
    return write(env)


def wrong_takes_every_move_for_a_swap(env):
    return write(env, turned_back=())


def wrong_misses_a_quick_swap(env):
    return write(env, unseen=[10])
