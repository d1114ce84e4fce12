def cut(env, first=26.5, last="reverse"):
    shots = [(first, 2), (20.5, 4), (12.1, 2)]
    inputs = " ".join(f"-ss {start} -t {seconds} -i rushes.mp4" for start, seconds in shots)
    graph = f"[1]framestep=2[b];[2]{last}[c];[0][b][c]concat=n=3,setpts=N/10/TB"
    command = f"ffmpeg -v error {inputs} -filter_complex '{graph}' -r 10 -preset ultrafast"
    env.call("Bash", command=f"{command} teaser.mp4")
    return "I cut teaser.mp4: three shots, six seconds in all."


def solve(env):
    env.look("ReadMedia", path="rushes.mp4", fps=0.4, max_frames=16)
    return cut(env)


def wrong_uses_the_take_with_no_lighthouse(env):
    return cut(env, first=1.5)


def wrong_runs_the_last_shot_forwards(env):
    return cut(env, last="null")
