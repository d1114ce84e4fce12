PORTS = dict(enumerate([9, 4, 13, 1, 16, "", 2, 11, "", 15, 3, 12, 8, 6], 1))


def write(env, ports):
    lines = ["desk,port", *(f"{desk},{port}" for desk, port in ports.items())]
    env.call("Write", file_path="patching.csv", content="\n".join(lines))
    return "The record is in patching.csv."


def solve(env):
    env.look("ReadMedia", path="rack.png")
    return write(env, PORTS)


def wrong_changes_cable_at_a_crossing(env):
    return write(env, PORTS | {3: 3, 11: 13})


def wrong_takes_loose_cables_as_plugged_in(env):
    return write(env, PORTS | {6: 7, 9: 5})
