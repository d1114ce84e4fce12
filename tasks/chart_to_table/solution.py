# The heights in the picture, in pixels: the tops of the three segments, and the two dots.
PIXELS = {
    "Jan": (551, 375, 324, 591, 377),
    "Feb": (574, 375, 299, 558, 416),
    "Mar": (520, 397, 260, 466, 269),
    "Apr": (588, 347, 246, 522, 330),
    "May": (599, 436, 252, 609, 397),
    "Jun": (537, 434, 201, 450, 236),
    "Jul": (613, 397, 226, 542, 351),
    "Aug": (562, 411, 154, 389, 173),
}


def write(env, full_scale=20000, stacked=True):
    lines = ["month,phone,email,chat,median_wait,longest_wait"]
    for month, heights in PIXELS.items():
        shares = [(680 - y) / 560 for y in heights]
        phone, email, chat = (share * full_scale for share in shares[:3])
        if stacked:
            email, chat = email - phone, chat - email
        median, longest = (1000**share for share in shares[3:])
        lines.append(f"{month},{phone:.0f},{email:.0f},{chat:.0f},{median:.1f},{longest:.0f}")
    env.call("Write", file_path="data.csv", content="\n".join(lines))
    return "The figures are in data.csv."


def solve(env):
    env.look("ReadMedia", path="chart.png")
    return write(env)


def wrong_reads_the_tops_of_the_segments(env):
    return write(env, stacked=False)


def wrong_leaves_the_counts_in_hundreds(env):
    return write(env, full_scale=200)
