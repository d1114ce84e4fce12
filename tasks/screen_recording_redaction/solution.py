# (from, until, x, y, width)
PANEL = [(3.3, 7.9, 296, 130, 126), (3.3, 7.9, 296, 194, 72)]
PANEL += [(7.7, 11.8, 456, 194, 126), (7.7, 11.8, 456, 258, 72)]
NOTICE = [(16.2, 17.1, 488, 320, 126)]


def redact(env, boxes):
    filters = ",".join(
        f"drawbox={x}:{y}:{width}:22:black:fill:enable='between(t,{start},{end})'"
        for start, end, x, y, width in boxes
    )
    command = f'ffmpeg -v error -i tutorial.mp4 -vf "{filters}" -preset ultrafast public.mp4'
    env.call("Bash", command=command)
    return "I made public.mp4, with the phone number and the door code blacked out."


def solve(env):
    env.look("ReadMedia", path="tutorial.mp4", start_time=0.5, max_frames=20, screen_size="320x180")
    return redact(env, PANEL + NOTICE)


def wrong_misses_the_notice(env):
    return redact(env, PANEL)


def wrong_leaves_the_boxes_up(env):
    return redact(env, [(0, 20, *box[2:]) for box in PANEL + NOTICE])
